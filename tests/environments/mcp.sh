npm install --prefix "$1" --no-audit --no-fund --no-package-lock --ignore-scripts --silent \
    @modelcontextprotocol/server-memory@2026.8.31
