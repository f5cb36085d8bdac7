"""What a planned release would reveal, as a report, and the file to publish.

Start with `skeleton`, whose steps `bands` and `groups` fill in. Both check their input in
`preparing`, measure with `uncoarsen.risk`, word the result in `deciding`, and return a
`report.Audit`. `stops` keeps a harmful file from being written.
"""
