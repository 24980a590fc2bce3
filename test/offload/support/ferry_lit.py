"""The lit format of the compile-and-run suite, which docs/testing.md describes.

BUILD lines need Clang and RUN lines do not, so the two can happen on different machines.
"""

import hashlib
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import lit.formats
import lit.Test
from lit.LitConfig import LitConfig
from lit.TestRunner import IntegratedTestKeywordParser, ParserKind, parseIntegratedTestScript

SUPPORT = Path(__file__).parent
DEFAULT_BUILD = ["%cc %s -o %t"]
TIMED_OUT = 124


class StepFailed(Exception):
    """Carries the command that failed, and its output."""


def substitute(command: str, values: dict[str, str]) -> str:
    names = "|".join(re.escape(name) for name in sorted(values, key=len, reverse=True))
    return re.sub(names, lambda match: values[match[0]], command)


def digest(files: list[Path], *texts: str) -> str:
    result = hashlib.sha256("\n".join(texts).encode())
    for file in files:
        result.update(file.read_bytes())
    return result.hexdigest()


@dataclass
class Shell:
    """Runs a test's commands in its folder."""

    folder: Path
    values: dict[str, str]
    environment: dict[str, str]

    def run(self, commands: list[str], seconds: int, **settings: str) -> None:
        for command in commands:
            script = substitute(command, self.values)
            done = subprocess.run(
                ["timeout", "-k", "5", str(seconds), "bash", "-e", "-o", "pipefail", "-c", script],
                cwd=self.folder,
                env=self.environment | settings,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                check=False,
            )
            if done.returncode != 0:
                prefix = "".join(f"{name}={value} " for name, value in settings.items())
                timed_out = done.returncode == TIMED_OUT
                how = f"no end in {seconds} s" if timed_out else f"exit {done.returncode}"
                raise StepFailed(f"$ {prefix}{command}  [{how}]\n{done.stdout}")


def commands_of(directives: list[lit.TestRunner.CommandDirective]) -> list[str]:
    return [re.sub(r"^%dbg\(.*?\)\s*", "", directive.command) for directive in directives]


def build(test: lit.Test.Test, commands: list[str], shell: Shell) -> None:
    """Runs the BUILD lines, unless they and all that they read are as they were last time."""
    source = Path(test.getSourcePath())
    text = source.read_text()
    neighbours = [*source.parent.glob("*.*"), *source.parent.glob("Inputs/*"), *SUPPORT.glob("*.h")]
    neighbours += (SUPPORT.parent / "programs").glob("*.c*")
    inputs = [source, *sorted(file for file in neighbours if file.name in text)]
    elsewhere = re.findall(r"%S/(\.\./\S+)", " ".join(commands))
    inputs += [file for name in elsewhere if (file := source.parent / name).is_file()]
    expanded = [substitute(command, shell.values) for command in commands]
    fingerprint = digest(inputs, test.config.toolchain_digest, *expanded)

    stamp = shell.folder / "fingerprint"
    if stamp.exists() and stamp.read_text() == fingerprint:
        return
    shutil.rmtree(shell.folder, ignore_errors=True)
    shell.folder.mkdir(parents=True)
    shell.run(commands, seconds=600)
    if test.config.checks_after_build:
        shell.run(test.config.checks_after_build(shell.folder), seconds=600)
    stamp.write_text(fingerprint)


def run(test: lit.Test.Test, commands: list[str], shell: Shell) -> None:
    if not (shell.folder / "fingerprint").exists():
        raise StepFailed("The program did not build where the tests were staged.")
    shell.run(commands, test.config.seconds)
    if test.config.also_without_tricks:
        shell.run(commands, test.config.seconds, FERRY_DISABLE="all")
    if test.path_in_suite[0] in test.config.checked_folders:
        shell.run(commands, test.config.seconds, FERRY_CHECK="1")


class BuildAndRun(lit.formats.FileBasedTest):
    def execute(self, test: lit.Test.Test, _: LitConfig) -> lit.Test.Result:
        build_lines = IntegratedTestKeywordParser("BUILD:", ParserKind.COMMAND)
        run_lines = parseIntegratedTestScript(test, [build_lines])
        if isinstance(run_lines, lit.Test.Result):
            return run_lines

        config = test.config
        if reason := config.exclusions.get("/".join(test.path_in_suite)):
            return lit.Test.Result(lit.Test.UNSUPPORTED, reason)
        source, folder = Path(test.getSourcePath()), Path(test.getExecPath() + ".d")
        paths = {"%s": source, "%S": source.parent, "%t": folder / "t"}
        values = {name: shlex.quote(str(path)) for name, path in paths.items()}
        shell = Shell(folder, values | dict(config.substitutions), config.environment)
        try:
            if config.phase != "run":
                build(test, commands_of(build_lines.getValue() or []) or DEFAULT_BUILD, shell)
            if config.phase == "build":
                return lit.Test.Result(lit.Test.PASS)
            run(test, commands_of(run_lines), shell)
        except StepFailed as failure:
            return lit.Test.Result(lit.Test.FAIL, str(failure))
        return lit.Test.Result(lit.Test.PASS)
