"""Teaching from the book: students' copies, the checks of exercises, and marking.

Start with `checking`; each chapter's checks are in `exercises`. Then `marking` follows a folder of
work through `submissions`, `running`, `written` and `feedback`. A notebook runs in a `worker`,
inside its `confinement`, and the checks reach its functions over a `link`.
"""
