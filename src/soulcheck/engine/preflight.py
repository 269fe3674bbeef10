"""Checks that this machine can make a spec's calls: its keys, programs, routes and prices."""

import shutil
from collections.abc import Callable, Sequence

from soulcheck.engine.request import RunRequest
from soulcheck.errors import InputError
from soulcheck.kinds.plan import plan_for
from soulcheck.spec.base import Spec
from soulcheck.spec.loading import error_at, load_spec
from soulcheck.spec.targets import EMBEDDED, Judge, Target
from soulcheck.targets import embedded
from soulcheck.targets.commit_guard import danger_to_commit
from soulcheck.targets.keys import key_for
from soulcheck.targets.providers import price_of, route_problem


def setup_problems(request: RunRequest) -> list[str]:
    """What would stop this machine from making the calls, each with its line in the spec."""
    return _problems(request, lambda target: _setup_problem(request.spec, target))


def require_known_providers(request: RunRequest) -> None:
    """A provider that litellm does not have is wrong on every machine."""

    def problem_of(target: Target) -> tuple[str, str] | None:
        names_one = target.on_litellm and "/" in target.source and not target.embedded
        problem = route_problem(target) if names_one and not request.spec.is_optional(target) else None
        return ("model", problem) if problem else None

    if problems := _problems(request, problem_of):
        raise InputError("\n".join(problems))


def _problems(request: RunRequest, problem_of: Callable[[Target], tuple[str, str] | None]) -> list[str]:
    """Return each target's problem. `problem_of` gives the key at fault and the problem."""
    spec, full_spec, problems = request.spec, None, []
    extra_targets = spec.targets[len(spec.subjects) + len(spec.judges) :]
    groups: dict[str, Sequence[Target]] = {"subjects": [*spec.subjects, *extra_targets], "judges": spec.judges}
    for key, targets in groups.items():
        for target in targets:
            if found := problem_of(target):
                full_spec = full_spec or load_spec(request.path)
                names = [other.name for other in getattr(full_spec, key)]
                place: list[str | int] = [key, names.index(target.name), found[0]] if target.name in names else [key]
                problems.append(str(error_at(request.path, place, found[1])))
    return problems


def require_setup(request: RunRequest) -> None:
    require_known_providers(request)
    if problems := setup_problems(request):
        raise InputError("\n".join(problems))


def fetch_embedded_models(spec: Spec) -> None:
    """Download before the run's progress bar is shown, since the download has its own."""
    for target in spec.targets:
        if target.embedded and not spec.is_optional(target):
            embedded.prepare(target.source.removeprefix(EMBEDDED), judge=isinstance(target, Judge))


def _setup_problem(spec: Spec, target: Target) -> tuple[str, str] | None:
    if not spec.is_optional(target) and (problem := _why_out_of_reach(spec, target)):
        return problem
    if (danger := danger_to_commit(target)) and _works_in_place(spec, target):
        return "command" if target.command else "harness", danger
    if spec.max_cost_usd and price_of(target) is None:
        remedy = "give it price: {input: …, output: …} in dollars per million tokens, or 0 if it is free"
        return "model", f'the price of "{target.source}" is unknown, so max_cost_usd could not hold; {remedy}'
    return None


def _works_in_place(spec: Spec, target: Target) -> bool:
    held = (each for unit in plan_for(spec).units() for each in unit.conversations)
    return isinstance(target, Judge) or any(each.subject.name == target.name and not each.workspace for each in held)


def _why_out_of_reach(spec: Spec, target: Target) -> tuple[str, str] | None:
    try:
        key_for(target)
    except InputError as error:
        return "api_key_env" if target.api_key_env else "model", str(error)
    # A bare name may be routed by this machine's settings, as through a litellm proxy.
    if target.on_litellm and "/" not in target.source and (problem := route_problem(target)):
        return "model", problem
    if target.is_program and not (target.host or spec.reports_unavailable):
        program = target.program.ask[0]
        if not shutil.which(program, path=target.env.get("PATH")):
            return "command" if target.command else "harness", f"{program} is not installed, or not on PATH"
    return None
