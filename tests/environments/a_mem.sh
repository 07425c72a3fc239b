# The tests run offline, so fetch the embedding model now.
HF_HOME=$1/models HF_HUB_DISABLE_TELEMETRY=1 "$1/bin/python" -c \
    'from sentence_transformers import SentenceTransformer as Model; Model("all-MiniLM-L6-v2")'
