"""The browser console: its pages, and the frames and figures that they show. All are internal."""
