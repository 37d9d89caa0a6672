"""Input: checked once, and put in the form that the core reads."""
