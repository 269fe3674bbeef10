"""Under a git hook, whatever a program does to the user's files or index becomes a part of the user's commit."""

from soulcheck.git import is_under_hook
from soulcheck.spec.targets import Target


def danger_to_commit(target: Target) -> str | None:
    """Why the target must not start outside a workspace. None if it may."""
    if not is_under_hook() or not target.is_program or target.host or (target.read_only and target.program.read_only):
        return None
    return (
        f"soulcheck is running under a git hook, and {target.name} could change your files and your commit. "
        "Add `workspace: .` to the spec, so that a subject works in a copy. A judge, and a kind that has no "
        "`workspace`, need a harness that is held read-only, or a run outside the hook"
    )
