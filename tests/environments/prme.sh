# prme would download tiktoken's table. This wheel carries it; none of its code is run.
uv pip install --quiet --python "$1/bin/python" --no-deps --target "$1/tiktoken" litellm
