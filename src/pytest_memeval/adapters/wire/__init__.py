"""Engines in other processes: both ends of stdio and HTTP.

The serving end imports only the standard library and our modules that do the same, so that it
runs beside any engine's dependencies.
"""
