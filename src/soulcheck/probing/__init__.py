"""Putting probes to sides, and counting what came back. Every kind that compares two texts is built on this."""
