"""Open input files, save the work file and export reports."""
