import olframe


@olframe.hookimpl
def olframe_learners() -> dict[str, type]:
    return {}
