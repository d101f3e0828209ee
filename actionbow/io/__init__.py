"""Reading recordings: one parser a format, then the shared steps that `assembly.build_motion` applies in order."""
