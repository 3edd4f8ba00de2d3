"""Do the same tasks through cli2mcp and through hand-written servers for git and Kubernetes.

Every server has its default options, a scratch repository or the stand-in cluster of fixtures/kubernetes_api.py, and
the fewest calls that it has shown a model how to make. A task is done if the last answer holds its facts, or if the
program itself shows that the state changed. The peers are installed beside the corpus.

listing    bytes of the instructions, and of each listed tool's name, description and input schema
commands   for cli2mcp, the commands whose parameters `inspect` knows; for a peer, its tools
calls      searches included
approvals  calls to tools that are not marked read-only
sent       bytes of the tools' names and arguments
received   bytes of the results' text
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from support.client import Client, text_of
from support.place import BUILT, FIXTURES, STEADY, Place

from . import corpus, install, kit

Call = tuple[str, dict[str, Any]]
FIGURES = ("done", "calls", "approvals", "sent", "received")


@dataclass
class Task:
    """`theirs` is empty if the peer has no way. `state` is a command line, and what it prints only once it is done."""

    name: str
    ours: list[Call]
    theirs: list[Call]
    facts: Sequence[str] = ()
    state: tuple[str, str] | None = None
    group: str = "everyday"


def output(place: Place, *argv: str, stdin: str = "") -> str:
    done = place.run(*argv, stdin=stdin)
    if done.returncode:
        sys.exit(f"{' '.join(argv)}: {done.stderr}")
    return str(done.stdout).strip()


@contextmanager
def repository(place: Place) -> Iterator[list[Task]]:
    """Three commits, a second branch, an empty remote, and two changed files."""
    # The peer commits through GitPython, which reads fewer forms of a date than git does.
    place.env |= STEADY | {f"GIT_{role}_DATE": "1577836800 +0000" for role in ("AUTHOR", "COMMITTER")}
    output(place, "git", "init", "--initial-branch=main")
    for name, text, message in [
        ("README.md", "# Shop\n", "Start the shop"),
        ("prices.txt", "apple 3\npear 4\n", "List the prices"),
        ("stock.txt", "apple 10\n", "Count the stock"),
    ]:
        (place.work / name).write_text(text)
        output(place, "git", "add", name)
        output(place, "git", "commit", "--message", message)
    output(place, "git", "branch", "release")
    output(place, "git", "init", "--bare", "../remote.git")
    output(place, "git", "remote", "add", "origin", "../remote.git")
    (place.work / "prices.txt").write_text("apple 3\npear 5\n")
    (place.work / "stock.txt").write_text("apple 9\n")
    yield git_tasks(output(place, "git", "rev-parse", "HEAD~1"), output(place, "git", "rev-parse", "HEAD"))


def git_tasks(priced: str, newest: str) -> list[Task]:
    def peer(tool: str, **arguments: object) -> Call:
        return f"git_{tool}", {"repo_path": ".", **arguments}

    message = "Raise the price of pears"
    return [
        Task("status", [("git_status", {})], [peer("status")], ["prices.txt", "stock.txt"]),
        Task("unstaged diff", [("git_diff", {})], [peer("diff_unstaged")], ["+pear 5", "+apple 9"]),
        Task("log", [("git_log", {"max_count": 3})], [peer("log", max_count=3)], [newest, "Start the shop"]),
        Task(
            "show a commit",
            [("git_show", {"object": ["HEAD~1"]})],
            [peer("show", revision="HEAD~1")],
            ["List the prices", "+pear 4"],
        ),
        Task(
            "list branches",
            [("git_read_command", {"command": "branch"})],
            [peer("branch", branch_type="local")],
            ["main", "release"],
        ),
        Task(
            "branch and switch",
            [("git_switch", {"create": "pears"})],
            [peer("create_branch", branch_name="pears"), peer("checkout", branch_name="pears")],
            state=("branch --show-current", "pears"),
        ),
        Task(
            "add",
            [("git_add", {"pathspec": ["prices.txt"]})],
            [peer("add", files=["prices.txt"])],
            state=("diff --cached --name-only", "prices.txt"),
        ),
        Task("staged diff", [("git_diff", {"cached": True})], [peer("diff_staged")], ["+pear 5"]),
        Task(
            "commit",
            [("git_commit", {"message": message})],
            [peer("commit", message=message)],
            state=("show --format=%s --name-only", f"{message}\n\nprices.txt"),
        ),
        Task(
            "blame",
            [
                ("git_find_command", {"query": "blame"}),
                ("git_read_command", {"command": "blame", "arguments": {"file": "prices.txt"}}),
            ],
            [],
            [priced[:7], "apple 3"],
            group="beyond",
        ),
        Task(
            "stash",
            [("git_find_command", {"query": "stash"}), ("git_call_command", {"command": "stash"})],
            [],
            state=("stash list --format=%gd", "stash@{0}"),
            group="beyond",
        ),
        Task(
            "push",
            [("git_push", {"repository": "origin", "refspec": ["pears"]})],
            [],
            state=("--git-dir=../remote.git for-each-ref --format=%(subject)", message),
            group="beyond",
        ),
    ]


@contextmanager
def cluster(place: Place) -> Iterator[list[Task]]:
    """The stand-in, with one more pod that no deployment would bring back."""
    folder = place.home / ".kube"
    folder.mkdir()
    argv = [sys.executable, str(FIXTURES / "kubernetes_api.py"), str(folder)]
    with subprocess.Popen(argv, env=place.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as api:
        assert api.stdout and api.stdout.readline(), "the stand-in did not start"
        (folder / "kubeconfig").rename(folder / "config")
        spec = {"containers": [{"name": "debug", "image": "shop/debug:1.0"}]}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "debug"}, "spec": spec}
        output(place, "kubectl", "apply", "--filename=-", stdin=json.dumps(pod))
        crashing = output(place, "kubectl", "get", "pods", "--selector=app=worker", "--output=name")
        yield kubernetes_tasks(crashing.removeprefix("pod/"))


def kubernetes_tasks(crashing: str) -> list[Task]:
    manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: flags\ndata:\n  checkout: new\n"
    return [
        Task(
            "list namespaces",
            [("kubectl_get", {"type": "namespaces"})],
            [("namespaces_list", {})],
            ["kube-system", "shop"],
        ),
        Task(
            "list pods",
            [("kubectl_get", {"type": "pods", "namespace": "shop"})],
            [("pods_list_in_namespace", {"namespace": "shop"})],
            [crashing, "CrashLoopBackOff"],
        ),
        Task(
            "get a pod",
            [("kubectl_get", {"type": "pod", "name": [crashing], "output": "yaml"})],
            [("pods_get", {"name": crashing})],
            ["image: shop/worker:2.0", "restartCount: 7"],
        ),
        Task(
            "logs",
            [("kubectl_logs", {"pod": crashing})],
            [("pods_log", {"name": crashing})],
            ["cannot resolve queue.shop"],
        ),
        Task(
            "events",
            [("kubectl_events", {"namespace": "shop"})],
            [("events_list", {"namespace": "shop"})],
            [crashing, "keeps failing"],
        ),
        Task(
            "apply a ConfigMap",
            [("kubectl_apply", {"filename": ["-"], "stdin_text": manifest})],
            [("resources_create_or_update", {"resource": manifest})],
            state=("get configmap flags --ignore-not-found --output=jsonpath={.data.checkout}", "new"),
        ),
        Task(
            "scale",
            [("kubectl_scale", {"type": "deployment", "name": ["web"], "replicas": 3})],
            [("resources_scale", {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "scale": 3})],
            state=("get deployment web --output=jsonpath={.spec.replicas}", "3"),
        ),
        Task(
            "delete a pod",
            [("kubectl_delete", {"type": "pod", "name": ["debug"]})],
            [("pods_delete", {"name": "debug"})],
            state=("get pod debug --ignore-not-found --output=name", ""),
        ),
    ]


@dataclass
class Contest:
    scene: Callable[[Place], AbstractContextManager[list[Task]]]
    peer: str
    via: str
    packages: list[str]

    def program(self) -> dict[str, Any]:
        """The peer, in the shape of a corpus program."""
        return {"name": self.peer, "command": self.peer, "install": {"via": self.via, "packages": self.packages}}


CONTESTS = {
    "git": Contest(
        repository, "mcp-server-git", "pypi", ["mcp-server-git==2026.10.19", "mcp==2.4.1", "gitpython==3.2.1"]
    ),
    "kubectl": Contest(cluster, "kubernetes-mcp-server", "npm", ["kubernetes-mcp-server@0.0.67"]),
}


def size(value: object) -> int:
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return len(text.encode())


def known_commands(place: Place, name: str) -> int:
    """Also fills the cache, so that a search's answer does not depend on how far learning has come."""
    commands = json.loads(output(place, str(BUILT / "cli2mcp"), "inspect", name, "--json"))["commands"]
    return sum(bool(it["path"] and it["tool"]) and it["understanding"] != "not understood" for it in commands)


def attempt(place: Place, name: str, server: Client, task: Task, calls: list[Call], verbose: bool) -> Counter[str]:
    def has_state() -> bool:
        return task.state is not None and output(place, name, *task.state[0].split()) == task.state[1]

    assert task.facts or (task.state and not has_state()), f"{task.name}: nothing would show that it was done"
    reads = {it["name"]: it.get("annotations", {}).get("readOnlyHint") for it in kit.listing(server)}
    spent: Counter[str] = Counter()
    for tool, arguments in calls:
        result = server.call(tool, arguments)
        text = text_of(result)
        spent.update(calls=1, approvals=int(not reads[tool]), sent=size(tool) + size(arguments), received=size(text))
        if verbose or result.get("isError"):
            print(f"> {tool} {json.dumps(arguments)}\n{text}")
        if result.get("isError"):
            return spent
    spent["done"] = int(all(fact in text for fact in task.facts) and (task.state is None or has_state()))
    return spent


def row(label: str, spent: Counter[str]) -> str:
    return f"  {label:20}" + "".join(f"{spent[figure]:10}" for figure in FIGURES)


def play(program: dict[str, Any], is_ours: bool, verbose: bool) -> list[str]:
    """Print one server's figures, and return the tasks that it tried and failed."""
    name, executable = program["name"], corpus.executable(program)
    contest = CONTESTS[name]
    title = f"cli2mcp wrap {name}" if is_ours else contest.peer
    with kit.clean_place() as place:
        place.env |= kit.path_for(place, executable)
        with contest.scene(place) as tasks:
            commands = known_commands(place, name) if is_ours else None
            server = kit.wrap(place, executable) if is_ours else place.serve(corpus.executable(contest.program()))
            tools = kit.listing(server)
            shown = [{key: it.get(key, "") for key in ("name", "description", "inputSchema")} for it in tools]
            listing = size(server.greet().get("instructions", "")) + size(shown)
            print(f"{title}: tools {len(tools)}  listing {listing}  commands {commands or len(tools)}")
            print(" " * 22 + "".join(f"{figure:>10}" for figure in FIGURES))
            totals: dict[str, Counter[str]] = {task.group: Counter() for task in tasks}
            failed = []
            for task in tasks:
                if not (calls := task.ours if is_ours else task.theirs):
                    print(f"  {task.name:20}{'no tool':>10}")
                    continue
                spent = attempt(place, name, server, task, calls, verbose)
                print(row(task.name, spent))
                totals[task.group].update(spent)
                failed += [] if spent["done"] else [f"{title}: {task.name}"]
    print(*(row(f"all {group}", spent) for group, spent in totals.items()), sep="\n", end="\n\n")
    return failed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(CONTESTS), help=" ".join(CONTESTS))
    parser.add_argument("-v", "--verbose", action="store_true", help="show every call and its answer")


def run(args: argparse.Namespace) -> int | str:
    if unknown := [name for name in args.names if name not in CONTESTS]:
        return f"no peer for: {' '.join(unknown)}"
    programs = corpus.installed(args.names)
    if problem := install.install_all([CONTESTS[name].program() for name in args.names]):
        return problem
    kit.isolate()
    failed = [
        task for program in programs for is_ours in (True, False) for task in play(program, is_ours, args.verbose)
    ]
    return "\n".join(f"not done: {task}" for task in failed) or 0
