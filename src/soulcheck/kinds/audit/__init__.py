"""`kind: audit`: which sections of a document earn their tokens? Its results are one A/B result per section."""

from dataclasses import replace

from soulcheck.kinds import ab

KIND = replace(
    ab.KIND,
    name="audit",
    spec=f"{__name__}.spec:AuditSpec",
    plan=f"{__name__}.plan:AuditPlan",
    presentation=f"{__name__}.presentation:AuditPresentation",
)
