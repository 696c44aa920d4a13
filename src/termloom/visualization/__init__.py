"""Visualization of OKR graphs as SVG."""
