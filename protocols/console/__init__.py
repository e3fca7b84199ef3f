"""The browser console: its pages, and the frames and statistics that they show. All are internal."""
