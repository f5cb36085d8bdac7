"""What a release gives away: the outsider, the score of a guess, and a safer release.

Start with `hits`, which defines risk. The trials set an outsider to guess: `band_outsider` for
values and `group_outsider` for labels, both helped by `lookups`. The searches look for the most
useful release under a limit, by the rules in `proposals`. `giveaways` finds the columns that
hold the secret already.
"""
