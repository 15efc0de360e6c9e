import pytest

from decisis.guard.rules.dependency import allows_only
from support.memory import verdicts

MANIFESTS = {
    "package.json": '{"version": "9.0.0", "dependencies": {"chalk": "4.1.2", "other": "1.0.0"}}',
    "requirements.txt": "chalk[x]==4.1.2  # held\nother==1.0.0\n",
    "pyproject.toml": '[project]\ndependencies = [\n  "chalk==4.1.2",\n  "other==1.0.0",\n]\n',
    "p/pyproject.toml": '[tool.poetry.dependencies]\nchalk = "4.1.2"\nother = "1.0.0"\n',
    "Cargo.toml": '[dependencies]\nchalk = { version = "=4.1.2", features = ["a"] }\nother = "1.0.0"\n',
    "go.mod": "module x\n\nrequire (\n\texample.com/a/chalk v4.1.2\n\texample.com/other v1.0.0\n)\n",
    "pom.xml": "<artifactId>chalk</artifactId>\n<version>4.1.2</version>\n"
    "<artifactId>other</artifactId><version>1.0.0</version>",
    "build.gradle": 'dependencies {\n  implementation "a:chalk:4.1.2"\n  implementation "a:other:1.0.0"\n}\n',
    "a.gemspec": 's.add_dependency("chalk", "4.1.2")\ns.add_dependency("other", "1.0.0")\n',
    "Package.swift": '.package(url: "https://x.org/a/chalk.git", exact: "4.1.2"),\n'
    '.package(url: "https://x.org/a/other", from: "1.0.0")\n',
    "gradle/libs.versions.toml": '[versions]\nc = "4.1.2"\n[libraries]\nb = "a:other:1.0.0"\n'
    'c = { group = "a", name = "chalk", version.ref = "c" }\n',
    "pnpm-workspace.yaml": "catalog:\n  chalk: 4.1.2\n  other: 1.0.0\n",
    "environment.yaml": "dependencies:\n  - chalk=4.1.2\n  - other=1.0.0\n",
    "Gemfile": 'gem "chalk", "4.1.2"\ngem "other", "1.0.0"\n',
    "Dockerfile": "FROM x\nRUN pip install \\\n  chalk==4.1.2 other==1.0.0\n",
    "compose.yaml": "a:\n  image: chalk:4.1.2\nb:\n  image: other:1.0.0\n",
}


@pytest.mark.parametrize("path", MANIFESTS)
def test_each_manifest(path):
    text = MANIFESTS[path]
    verdicts("dependency chalk == 4.1.2", path, text, [("4.1.2", "5.0.0")], [("1.0.0", "5.0.0")])
    verdicts("dependency chalk < 5", path, text, [("4.1.2", "5.0.0")], [("4.1.2", "4.9.0")])
    verdicts("dependency moment banned", path, text, [("other", "moment")], [("other", "momentum")])
    verdicts("forbid moment", path, text, [("other", "moment")], [("other", "momentum")])


def test_maven_ranges_are_read_and_an_exclusion_is_no_dependency():
    text = "<artifactId>chalk</artifactId>\n<version>[4.0,5.0)</version>\n"
    verdicts("dependency chalk < 5", "pom.xml", text, [("5.0)", "5.0]")], [("4.0", "4.5")])
    excluded = "<exclusions><exclusion><artifactId>moment</artifactId></exclusion></exclusions>"
    verdicts("dependency moment banned", "pom.xml", text, passed=[("", excluded)])


def test_a_pinned_package_stays_listed():
    verdicts("dependency chalk == 4.1.2", "requirements.txt", "chalk==4.1.2\n", stopped=[("chalk", "# chalk")])


@pytest.mark.parametrize(
    ("spec", "op", "target", "fine"),
    [
        ("^4.1.2", "==", "4.1.2", False),
        ("^4.1.2", "==", "4.x", True),
        ("~4.1.2", "<=", "4.1", True),
        (">=1.24,<2", "<", "2", True),
        (">=1.24", "<", "2", False),
        ("~=1.24", "<", "2", True),
        ("latest", "<", "2", False),
        ("", "==", "1", False),
        ("^4 || ^5", "<", "5", False),
        ("2.17.1", ">=", "2.17.1", True),
        ("^2.14", ">=", "2.17.1", False),
        ("1.9.0", "!=", "1.9", False),
        (">=1, != 1.9", "!=", "1.9", True),
    ],
)
def test_every_version_that_a_spec_admits_must_do(spec, op, target, fine):
    assert allows_only(spec, op, target) is fine
