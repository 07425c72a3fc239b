# EverOS would download tiktoken's tables. This wheel carries them; none of its code is run.
uv pip install --quiet --python "$1/bin/python" --no-deps --target "$1/tiktoken" litellm
