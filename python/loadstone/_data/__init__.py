"""The data layer: it checks any container once, and puts it in the form that the core reads."""
