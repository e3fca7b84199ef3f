"""A report as JUnit XML, which CI services and graders read. Each rule is a test case."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tickhall.conformance.report import Report
from tickhall.conformance.text import failure_lines


def junit_xml(report: Report) -> bytes:
    counts = {
        "tests": str(len(report.checks) + len(report.interruptions)),
        "failures": str(report.count("failed")),
        "errors": str(len(report.interruptions)),
        "skipped": str(report.count("not reached")),
        "time": str(report.seconds),
    }
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, name=report.subject)
    properties = SubElement(suite, "properties")
    for name, value in (("seed", str(report.seed)), ("repeat", report.repeat)):
        SubElement(properties, "property", name=name, value=value)
    for result in report.checks:
        case = SubElement(suite, "testcase", classname=report.subject, name=result.name)
        if result.outcome == "failed":
            failure = SubElement(case, "failure", message=result.findings[0].problem)
            failure.text = "\n".join(failure_lines(result))
        elif result.outcome == "not reached":
            SubElement(case, "skipped", message=f"Not reached: {result.why_not_reached}.")
        SubElement(case, "system-out").text = "\n".join((result.rule, *result.notes))
    for number, interruption in enumerate(report.interruptions, 1):
        case = SubElement(suite, "testcase", classname=report.subject, name=f"cut-short.{number}")
        SubElement(case, "error", message=interruption)
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"
