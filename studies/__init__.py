"""The Django apps. Each imports only from those before it: jobs, labs, catalog, coding, analysis, reports."""
