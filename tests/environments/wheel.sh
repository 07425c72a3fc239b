uv pip install --quiet --python "$1/bin/python" --compile-bytecode --reinstall-package pytest-memeval .
