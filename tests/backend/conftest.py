from backend.podman_store import podman  # noqa: F401 (a fixture)
