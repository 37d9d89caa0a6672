"""Charts and maps on matplotlib, for any result. They are imported when a plot is first used."""
