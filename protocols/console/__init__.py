"""The browser console: its pages, and the data that they show. All are internal."""
