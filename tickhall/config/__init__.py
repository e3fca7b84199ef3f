"""The server's settings, its admin token, and the installed plug-ins."""
