"""A run as JUnit XML. It has a failure exactly when the run failed, and what was not measured is an error."""

from xml.etree import ElementTree

from soulcheck.report.presentation import TestCase, presentation_of, without_replies
from soulcheck.report.words import visible
from soulcheck.results import Summary


def junit_xml(summary: Summary) -> bytes:
    """One test suite per subject. It holds no reply."""
    summary = without_replies(summary)
    suites: dict[str, list[TestCase]] = {}
    presentation = presentation_of(summary.kind, summary.results)
    for result in summary.results:
        suites.setdefault(result.subject, []).extend(presentation.test_cases(result))
    if summary.status in ("cutoff", "incomplete"):
        cause = summary.cause or "it needs more data"
        suites[summary.spec + " (the run)"] = [TestCase("measured in full", "error", cause)]
    if caveats := presentation.caveats(summary):
        noted = TestCase(", ".join(presentation.qualifiers()) or "caveats", "skipped", " ".join(caveats))
        suites.setdefault(next(iter(suites)), []).append(noted)
    return _document(summary.spec, suites)


def skipped_xml(spec: str, why: str) -> bytes:
    """Return the JUnit report that stands in for a run's when there was no run."""
    return _document(spec, {spec: [TestCase("verdict", "skipped", why)]})


def _document(spec: str, suites: dict[str, list[TestCase]]) -> bytes:
    root = _element("testsuites", spec, [case for cases in suites.values() for case in cases])
    for subject, cases in suites.items():
        suite = _element("testsuite", subject, cases)
        root.append(suite)
        for name, outcome, message in cases:
            classname = _xml(f"{spec}.{subject}")
            case = ElementTree.SubElement(suite, "testcase", name=_xml(name), classname=classname)
            if outcome:
                ElementTree.SubElement(case, outcome, message=_xml(message))
            elif message:
                ElementTree.SubElement(case, "system-out").text = _xml(message)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _element(tag: str, name: str, cases: list[TestCase]) -> ElementTree.Element:
    outcomes = [outcome for _, outcome, _ in cases]
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    attributes = {total: str(outcomes.count(outcome)) for total, outcome in counts.items()}
    return ElementTree.Element(tag, {"name": _xml(name), "tests": str(len(cases)), **attributes})


def _xml(text: str) -> str:
    return visible(text).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})
