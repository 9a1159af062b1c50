from contextlib import suppress

import pytest


def link_to(link, target):
    with suppress(OSError):
        link.symlink_to(target)
    if not link.is_symlink():
        pytest.skip("Wine makes no symbolic links, and Windows only in developer mode")
