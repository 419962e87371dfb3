"""Dashboards and downloads."""
