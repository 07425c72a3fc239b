# Hindsight's database. Needs `micromamba` on the PATH.
[ -x "$1/postgres/bin/postgres" ] ||
    micromamba create --quiet --yes --prefix "$1/postgres" --channel conda-forge postgresql pgvector
