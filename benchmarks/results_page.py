def rewrite_page(path, reports):
    raise NotImplementedError
