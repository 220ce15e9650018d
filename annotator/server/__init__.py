"""The settings, the routes, the web server, and what all apps share."""
