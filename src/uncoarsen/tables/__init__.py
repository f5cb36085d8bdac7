"""Users' files.

Start with `table`. `files` turns bytes into cells and back, and `columns` turns cells into numbers,
bands, labels and features. `counts` reads published tables of counts, and `sums` finds totals.
"""
