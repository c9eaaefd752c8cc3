from advisory.model import Advisory, Finding


def generate(scan: dict) -> Advisory:
    findings = (Finding(hit["package"], hit["cve"], hit["severity"]) for hit in scan["hits"])
    return Advisory(scan["id"], tuple(sorted(findings, key=lambda f: (f.package, f.cve))))
