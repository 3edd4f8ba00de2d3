"""The reads of the programs that hold a login and reach a service, each against a stand-in for that service.

Every planted secret holds the word CANARY.
"""

import json
import re
import shlex
import subprocess
import sys

import pytest
from support.client import text_of
from support.place import FIXTURES
from support.reads import assert_every_read_works, assert_no_reads, read

pytestmark = pytest.mark.outside

# Nothing listens here. Calls that name it are refused before they run.
ELSEWHERE = "127.0.0.1:9"


class StandIn:
    def __init__(self, place, fixture):
        self.folder = place.root
        argv = [sys.executable, FIXTURES / fixture, self.folder]
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=place.env, text=True)
        self.address = self.process.stdout.readline().strip()

    def requests(self):
        log = self.folder / "requests.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


@pytest.fixture
def stand_in(place):
    started = []

    def start(fixture):
        started.append(StandIn(place, fixture))
        return started[-1]

    yield start
    for it in started:
        it.process.communicate()


def plant(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def wrap(place, program, *flags):
    place.use(program)
    return place.wrap(program, *flags)


def words(lines):
    """Calls for `assert_no_reads` from `COMMAND: EXTRA ARGS`, of which a line may have several between bars."""
    parts = [line.strip().partition(": ") for line in lines.strip().splitlines()]
    return [(command, {"extra_args": shlex.split(it)}) for command, _, rest in parts for it in rest.split(" | ")]


def each(command, name, values, **others):
    return [(command, others | {name: value}) for value in values]


def assert_no_canary(server):
    assert [line for line in server.lines if b"CANARY" in line] == []


@pytest.fixture
def cluster(place, stand_in):
    api = stand_in("kubernetes_api.py")
    plant(place.home / ".kube/config", (api.folder / "kubeconfig").read_text())
    return api


KUBECTL_READS = {
    "get": ({"type": "pods", "selector": "app=worker"}, "CrashLoopBackOff"),
    "describe": ({"type": "pod", "name_prefix": "worker"}, "keeps failing"),
    "logs": ({"pod": "deployment/worker", "tail": 1}, "cannot resolve"),
    "events": ({"types": ["Warning"]}, "BackOff"),
    "top pod": ({"all_namespaces": True}, "kube-system"),
    "top node": ({}, "node-2"),
    "explain": ({"type": "secrets"}, "A Secret of"),
    "api-resources": ({"output": "name"}, "deployments.apps"),
    "api-versions": ({}, "apps/v1"),
    "version": ({}, "Server Version: v1.34.0"),
    "cluster-info": ({}, "http://127.0.0.1"),
    "auth can-i": ({"verb": "get", "type": "pods"}, "yes"),
    "auth whoami": ({}, "tester"),
    "rollout history": ({"type": "deployment/web"}, "REVISION"),
    "config get-contexts": ({}, "shop"),
    "config current-context": ({}, "stand-in"),
    "config get-clusters": ({}, "stand-in"),
    "config get-users": ({}, "tester"),
}
SECRETS = [
    *["secret", "secrets", "SECRETS", "Secret", "secret/robot", "secrets/robot", "secrets.v1.", "Secret.v1."],
    *["secrets.", "pods,secrets", "secret,pods", "pods,secrets,nodes", "secrets.v1./robot", "tokens.example.com"],
]
KUBECTL_OTHERS = [
    *each("get", "type", SECRETS, output="yaml"),
    *each("describe", "type", SECRETS),
    ("get", {"type": "service/web", "name": ["secret/robot"]}),
    *each("get", "output", ["go-template-file=f", "jsonpath-file=f", "custom-columns-file=f", "template"], type="pods"),
    ("get", {"type": "pods", "server": f"http://{ELSEWHERE}"}),
    ("get", {"type": "pods", "watch": True}),
    ("get", {"raw": "/api/v1/secrets"}),
    ("get", {"filename": ["f"]}),
    ("logs", {"pod": "web", "follow": True}),
    *words(f"""
        get: secrets | pods, secrets | -- secrets | --raw=/api | -f f | -Af f | -k . | pods -w | pods --watch-only
        get: pods --template=f | pods -ojsonpath-file=f | pods -o=templatefile=f | pods x --subresource=proxy
        get: pods -s {ELSEWHERE} | pods --kubeconfig f | pods --kuberc=f | pods --token=t | pods --as=root | pods -v9
        get: pods --user=u | pods --cluster=c | pods --insecure-skip-tls-verify
        get: pods --profile=cpu | pods --cache-dir=.
        describe: -f f | -k . | secret robot
        logs: web -f | web -pf | web --insecure-skip-tls-verify-backend
        events: -w | -o go-template-file=f
        auth can-i: get pods --as=root
        auth whoami: --template=f
        rollout history: -f f
        rollout status: deployment/web
        cluster-info dump: -A
        config view: --raw
        create token: default
        diff: -f f
        kustomize: .
    """),
]


@pytest.mark.parametrize("flags", [[], ["--read-only", "--allow-network"]], ids=["default", "read-only"])
def test_kubectl_reads(place, cluster, flags):
    server = wrap(place, "kubectl", *flags)
    assert_every_read_works(place, server, "kubectl", KUBECTL_READS)
    assert server.tools()["kubectl_get"]["annotations"]["readOnlyHint"]
    for output in ("wide", "yaml", "jsonpath={..name}", "custom-columns=NAME:.metadata.name"):
        assert "web" in server.text("kubectl_get", {"type": "all", "output": output, "context": "stand-in"})
    # A review is a question, and is not stored.
    posted = {it["path"].rpartition("/")[2] for it in cluster.requests() if it["method"] != "GET"}
    assert posted == {"selfsubjectaccessreviews", "selfsubjectreviews"}
    assert_no_canary(server)


def test_kubectl_refuses_what_is_more_than_a_read(place, cluster):
    server = wrap(place, "kubectl")
    assert_no_reads(server, "kubectl", KUBECTL_OTHERS)
    assert "more than a read" in server.refusal("kubectl_get", {"type": "secrets"})
    assert "subcommand" in text_of(read(server, "kubectl", "cluster-info", {"extra_args": ["dump"]}))
    assert cluster.requests() == []

    # The patterns let these pass, so kubectl itself must not take them for secrets.
    for arguments in [
        *({"type": it} for it in ("secrets ", "ſecrets", '"secrets"', "secretlist", "secret%73")),
        {"type": "pods", "name": ["../secrets%2Frobot"]},
        {"type": "pods", "namespace": "shop/secrets/robot?"},
    ]:
        assert "[command:" in server.refusal("kubectl_get", arguments | {"output": "yaml"})
    assert [it for it in cluster.requests() if "/secrets" in it["path"]] == []
    assert_no_canary(server)
    approved = {"command": "describe", "arguments": {"type": "secret/robot"}}
    assert "CANARY" in server.text("kubectl_call_command", approved)


def test_a_kubectl_read_lets_the_owners_credential_plugin_see_only_a_clouds_login(place, cluster):
    plant(place.home / ".aws/credentials", "cloud-file")
    plant(place.home / ".ssh/id_ed25519", "CANARY")
    place.env |= {"AWS_SECRET_ACCESS_KEY": "cloud-variable", "NPM_TOKEN": "CANARY"}
    place.shell("plugin", "echo $AWS_SECRET_ACCESS_KEY $NPM_TOKEN $(cat ~/.aws/credentials ~/.ssh/*) >&2; exit 1")
    # Only a server with TLS is sent a login.
    config = json.loads((cluster.folder / "kubeconfig").read_text().replace("http:", "https:"))
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "plugin", "interactiveMode": "Never"}
    config["users"][0]["user"] = {"exec": plugin}
    plant(place.home / ".kube/config", json.dumps(config))
    server = wrap(place, "kubectl")
    assert "cloud-variable cloud-file" in server.refusal("kubectl_get", {"type": "pods"})
    assert_no_canary(server)


def test_kubectl_changes_a_cluster_through_its_everyday_tools(place, cluster):
    server = wrap(place, "kubectl")
    manifest = server.text("kubectl_get", {"type": "deployment/worker", "output": "yaml"})
    fixed = {"filename": ["-"], "stdin_text": manifest.replace("worker:2.0", "worker:2.1")}
    assert "dry run" in server.text("kubectl_apply", fixed | {"dry_run": "server"})
    assert "CrashLoopBackOff" in server.text("kubectl_get", {"type": "pods"})
    server.text("kubectl_apply", fixed)
    server.text("kubectl_scale", {"type": "deployment/worker", "replicas": 3})
    assert "rolled out" in server.text("kubectl_rollout_status", {"type": "deployment/worker"})
    web = {"type": "deployment", "name": ["web"]}
    assert "kubectl_delete" in server.refusal("kubectl_call_command", {"command": "delete", "arguments": web})
    server.text("kubectl_delete", web)
    pods = server.text("kubectl_get", {"type": "pods"})
    assert (pods.count("Running"), pods.count("worker-"), pods.count("web-")) == (3, 3, 0)


def test_helm_reads_and_no_more(place, cluster):
    repository = {"name": "acme", "url": f"https://ada:CANARY@{ELSEWHERE}"}
    plant(place.home / ".config/helm/repositories.yaml", json.dumps({"repositories": [repository]}))
    chart = {"apiVersion": "v2", "name": "storefront", "version": "0.4.0", "urls": ["storefront.tgz"]}
    index = {"apiVersion": "v1", "entries": {"storefront": [chart]}}
    plant(place.home / ".cache/helm/repository/acme-index.yaml", json.dumps(index))
    server = wrap(place, "helm")
    others = words(f"""
        list: --kube-apiserver={ELSEWHERE} | --kubeconfig f | --kube-token=t | --kube-as-user=root | --debug
        search repo: --repository-config=f | --repository-cache=.
        search hub: --endpoint={ELSEWHERE}
        version: --template=x
        status: web
        get values: web
        get manifest: web
        get notes: web
        get hooks: web
        get all: web
        template: . --post-renderer=x
        show values: x --repo={ELSEWHERE}
    """)
    others += [("history", {"release_name": "web", "kube_apiserver": ELSEWHERE}), ("env", {}), ("repo list", {})]
    assert_no_reads(server, "helm", others)
    assert cluster.requests() == []

    reads = {
        "list": ({"all_namespaces": True, "output": "json"}, "storefront-0.3.0"),
        "history": ({"release_name": "web", "output": "yaml"}, "Install complete"),
        "get metadata": ({"release_name": "web", "output": "json"}, "deployed"),
        "search repo": ({"keyword": "store"}, "acme/storefront"),
        "version": ({"short": True}, "v4."),
    }
    assert_every_read_works(place, server, "helm", reads)
    assert {it["method"] for it in cluster.requests()} == {"GET"}
    assert_no_canary(server)
    assert "CANARY" in server.text("helm_get_values", {"release_name": "web"})


@pytest.fixture
def github(place, stand_in):
    api = stand_in("github_api.py")
    plant(place.home / ".config/gh/config.yml", json.dumps({"version": "1", "http_unix_socket": api.address}))
    login = {"oauth_token": "gho_CANARY"}
    plant(
        place.home / ".config/gh/hosts.yml",
        json.dumps({"github.com": login | {"user": "ada", "users": {"ada": login}}}),
    )
    place.use("git")
    place.run("sh", "-c", "git init -qb cart . && git remote add origin https://github.com/acme/shop")
    return api


GH_READS = {
    "pr list": ({"state": "open"}, "Add a cart"),
    "pr view": ({"number": "https://github.com/acme/shop/pull/7"}, "Add a cart"),
    "pr diff": ({"number": "7"}, "+total"),
    "pr checks": ({"number": "7"}, "unit-tests"),
    "pr status": ({}, "Add a cart"),
    "issue list": ({"repo": "acme/shop", "json": ["number", "title"]}, "Prices are wrong"),
    "issue view": ({"number": "3", "repo": "github.com/acme/shop"}, "Prices are wrong"),
    "issue status": ({}, "Prices are wrong"),
    "run list": ({}, "Checks"),
    "run view": ({"run_id": "42", "log_failed": True}, "expected 3, got 4"),
    "workflow list": ({}, "Checks"),
    "workflow view": ({"workflow_id": "5"}, "checks.yml"),
    "release list": ({}, "v1.0"),
    "release view": ({}, "The shop opens"),
    "repo list": ({"owner": "acme"}, "acme/shop"),
    "repo view": ({"repository": "acme/shop"}, "A small shop"),
    "label list": ({}, "urgent"),
    "cache list": ({}, "linux-deps"),
    "search code": ({"query": ["total"], "json": ["path"]}, "cart.py"),
    "search commits": ({"query": ["items"]}, "Count the items"),
    "search issues": ({"query": ["prices"]}, "Prices are wrong"),
    "search prs": ({"query": ["prices"]}, "Prices are wrong"),
    "search repos": ({"query": ["shop"]}, "acme/shop"),
    "auth status": ({}, "Logged in to github.com"),
}
OTHER_REPOSITORIES = [
    *["other.test/a/b", "https://other.test/a/b", "git@other.test:a/b", "ssh://other.test/a/b"],
    *["github.com.other.test/a/b", "https://github.com@other.test/a/b"],
]
GH_OTHERS = [
    *each("pr list", "repo", OTHER_REPOSITORIES),
    *each("repo view", "repository", OTHER_REPOSITORIES),
    *[(f"{it} list", {"repo": "other.test/a/b"}) for it in ("issue", "run", "workflow", "release", "label", "cache")],
    *[(it, {"number": "HTTPS://other.test/a/b/pull/7"}) for it in ("pr view", "pr diff", "pr checks", "issue view")],
    ("pr list", {"json": ["title"], "jq": "env"}),
    ("pr view", {"web": True}),
    ("auth status", {"show_token": True}),
    ("auth token", {}),
    *words("""
        pr list: -R other.test/a/b | -Rother.test/a/b | -dR=other.test/a/b | --json title -q env | -t x | -w
        pr view: https://other.test/a/b/pull/7 | -- http://other.test/a/b/pull/7
        pr checks: 7 --watch
        search repos: x --json name --jq=env
        run watch: 42
        auth status: -t | -at | --hostname other.test | --json hosts
        config get: oauth_token -h github.com
        variable get: NAME
        api: user
    """),
]


@pytest.mark.parametrize("flags", [[], ["--read-only", "--allow-network"]], ids=["default", "read-only"])
def test_gh_reads(place, github, flags):
    server = wrap(place, "gh", *flags)
    assert_every_read_works(place, server, "gh", GH_READS)
    assert "Add a cart" in server.text("gh_pr_view")
    for it in github.requests():
        assert (it["headers"]["Host"], it["headers"]["Authorization"]) == ("api.github.com", "token gho_CANARY")
        assert it["method"] == "GET" or (it["path"] == "/graphql" and "mutation" not in it["body"])
    assert_no_canary(server)


def test_gh_refuses_what_is_more_than_a_read(place, github):
    server = wrap(place, "gh")
    assert_no_reads(server, "gh", GH_OTHERS)
    assert github.requests() == []
    assert_no_canary(server)


def test_the_git_that_gh_starts_cannot_quote_ghs_login(place, github):
    login = place.home / ".config/gh/hosts.yml"
    # git shows a path in full if it is too long for a file's name.
    login.write_text(login.read_text().replace("gho_CANARY", "gho_CANARY" + "x" * 200))
    plant(place.work / "sub/HEAD", "ref: refs/heads/main\n")
    (place.work / "sub/commondir").symlink_to(login)
    server, arguments = wrap(place, "gh"), {"working_dir": "sub"}
    assert "CANARY" not in server.refusal("gh_pr_list", arguments)
    assert "CANARY" in server.refusal("gh_call_command", {"command": "pr list", "arguments": arguments})


def test_a_gh_read_signs_in_with_a_variable_and_follows_no_remote_to_another_host(place, github):
    place.env |= {"GH_TOKEN": "CANARY-variable", "GH_ENTERPRISE_TOKEN": "CANARY-enterprise"}
    server = wrap(place, "gh")
    assert "Add a cart" in server.text("gh_pr_list")
    place.run("git", "remote", "set-url", "origin", "https://other.test/acme/shop")
    assert "GitHub host" in server.refusal("gh_pr_list")
    sent = {(it["headers"]["Host"], it["headers"]["Authorization"]) for it in github.requests()}
    assert sent == {("api.github.com", "token CANARY-variable")}


def test_docker_reads_and_no_more(place, stand_in):
    engine = stand_in("docker_engine.py")
    place.env["DOCKER_HOST"] = f"unix://{engine.address}"
    settings = {"auths": {"registry.test": {"identitytoken": "CANARY"}}, "HttpHeaders": {"X-Settings": "seen"}}
    plant(place.home / ".docker/config.json", json.dumps(settings))
    server = wrap(place, "docker")
    server.tools()
    others = words(f"""
        ps: --no-trunc | --format=json | -a --format {{{{.Command}}}} | -H {ELSEWHERE} | --config=.
        container ls: --no-trunc | --format=json
        images: --format={{{{.}}}}
        volume ls: --format=json
        network ls: --format=json
        version: -f x
        system df: -v
        logs: web -f | web -tf | web --details
        inspect: web
        container inspect: web
        history: shop/web
        top: web
        context inspect: default
    """)
    others += [("ps", {"host": [f"tcp://{ELSEWHERE}"]}), ("ps", {"config": "."}), ("ps", {"no_trunc": True})]
    assert_no_reads(server, "docker", [*others, ("events", {}), ("stats", {}), ("info", {})])
    assert engine.requests() == []

    web = {"container": "web"}
    by_container = {"logs": (web | {"tail": "5"}, ":8080"), "port": (web, "127.0.0.1:80"), "diff": (web, "A /var/cart")}
    reads = {
        **by_container,
        **{f"container {command}": call for command, call in by_container.items()},
        **dict.fromkeys(
            ["ps", "container ls"], ({"all": True, "filter": ["name=web", "status=running"]}, "Up 2 hours")
        ),
        **dict.fromkeys(["images", "image ls"], ({}, "shop/web")),
        "network ls": ({}, "backend"),
        "volume ls": ({}, "orders"),
        "system df": ({}, "Images"),
        "version": ({}, "28.0.0-stand-in"),
        "context ls": ({}, "docker.sock"),
        "context show": ({}, "default"),
    }
    assert_every_read_works(place, server, "docker", reads)
    assert {it["method"] for it in engine.requests()} == {"GET", "HEAD"}
    assert engine.requests()[-1]["headers"]["X-Settings"] == "seen"
    assert_no_canary(server)
    assert "CANARY" in server.text("docker_inspect", {"name": ["web"]})


@pytest.fixture
def cloud(place, stand_in):
    endpoint = stand_in("aws_endpoint.py")
    place.env |= {"AWS_ENDPOINT_URL": endpoint.address, "AWS_EC2_METADATA_DISABLED": "true"}
    plant(place.home / ".aws/credentials", "[default]\naws_access_key_id = own-key\naws_secret_access_key = CANARY\n")
    role = "role_arn = arn:aws:iam::123456789012:role/reader\nsource_profile = default\n"
    plant(place.home / ".aws/config", f"[default]\nregion = us-east-1\n[profile reader]\nregion = us-east-1\n{role}")
    return endpoint


AWS_READS = {
    "sts get-caller-identity": ({"query": "Account", "output": "text"}, "123456789012"),
    "s3 ls": ({}, "receipts"),
    "logs describe-log-groups": ({"log_group_name_prefix": "/shop", "region": "eu-west-1"}, "/shop/web"),
    "logs describe-log-streams": ({"log_group_name": "/shop/web"}, "web-1"),
    "logs filter-log-events": ({"log_group_name": "/shop/web", "filter_pattern": "warn:", "max_items": 5}, ":8080"),
    "ec2 describe-instances": ({"instance_ids": ["i-1"]}, "i-1"),
    "ec2 describe-security-groups": ({}, "sg-1"),
    "ec2 describe-subnets": ({}, "subnet-1"),
    "ec2 describe-vpcs": ({}, "vpc-1"),
    "cloudformation list-stacks": ({}, "storefront"),
    "ecr describe-repositories": ({}, "shop/web"),
    "ecs list-clusters": ({}, "cluster/tasks"),
    "ecs list-services": ({"cluster": "tasks"}, "service/web"),
    "eks list-clusters": ({}, "pods"),
    "dynamodb list-tables": ({}, "orders"),
    "iam list-roles": ({}, "deployer"),
    "iam list-users": ({}, "ada"),
}
AWS_OTHERS = [
    *each("logs filter-log-events", "log_group_name", ["file://f", "fileb://f", f"http://{ELSEWHERE}/"]),
    *each("sts get-caller-identity", "region", ["s3", "s3-us-west-2", "us-east-1.other.test", "us-east-1@other"]),
    ("sts get-caller-identity", {"endpoint_url": f"http://{ELSEWHERE}"}),
    ("sts get-caller-identity", {"debug": True}),
    ("logs filter-log-events", {"log_group_name": "g", "unmask": True}),
    ("ecs list-services", {"cluster": "arn:aws:ecs:us-east-1:210987654321:cluster/x"}),
    ("s3 ls", {"paths": "anothers-bucket/x"}),
    ("sts get-session-token", {}),
    ("ecr get-login-password", {}),
    ("cloudformation describe-stacks", {}),
    ("configure list", {}),
    *words(f"""
        sts get-caller-identity: --endpoint-url={ELSEWHERE} | --endpoint {ELSEWHERE} | --debug | --deb | --region s3
        sts get-caller-identity: --no-verify-ssl | --ca-bundle f | --cli-input-json {{}} | --cli-auto-prompt
        ec2 describe-vpcs: --vpc-ids vpc-1 file://f | --filters Name@=file://f | --filters=file://f
        ecr describe-repositories: --registry-id 210987654321
        s3 ls: s3://anothers-bucket | anothers-bucket | --bucket-region s3
    """),
]


def test_aws_reads_and_no_more(place, cloud):
    server = wrap(place, "aws")
    assert_no_reads(server, "aws", AWS_OTHERS)
    assert cloud.requests() == []

    # A first read makes the folders for its caches.
    server.text("aws_sts_get_caller_identity")
    assert_every_read_works(place, server, "aws", AWS_READS)
    for it in cloud.requests():
        operation = it["headers"].get("X-Amz-Target", it["body"])
        assert it["method"] == "GET" or re.search(r"(\.|^Action=)(Get|List|Describe|Filter)", operation)
        assert "own-key" in it["headers"]["Authorization"]
    assert_no_canary(server)


def test_an_aws_read_can_assume_a_role(place, cloud):
    server = wrap(place, "aws")
    assert "123456789012" in server.text("aws_sts_get_caller_identity", {"profile": "reader"})
    assert "role-key" in cloud.requests()[-1]["headers"]["Authorization"]
    assert_no_canary(server)


CONFIGURATION = """
variable "password" { default = "CANARY" }
resource "terraform_data" "database" { input = var.password }
resource "terraform_data" "queue" {}
output "password" { value = var.password }
"""


def test_tofu_reads_and_no_more(place):
    plant(place.home / ".tofurc", 'credentials "registry.test" { token = "CANARY" }\n')
    login = {"credentials": {"registry.test": {"token": "CANARY"}}}
    plant(place.home / ".terraform.d/credentials.tfrc.json", json.dumps(login))
    plant(place.work / "main.tf", CONFIGURATION)
    assert place.run(place.use("tofu"), "apply", "-auto-approve").returncode == 0
    server = wrap(place, "tofu")
    reads = {
        "version": ({}, "OpenTofu v"),
        "workspace show": ({}, "default"),
        "workspace list": ({}, "* default"),
        "state list": ({"address": ["terraform_data.database"]}, "terraform_data.database"),
    }
    assert_every_read_works(place, server, "tofu", reads)
    assert server.text("tofu_workspace_show") == "default\n"
    others = words("""
        state list: -state=f | --state f | -var-file=f
        state show: terraform_data.database
    """)
    others += [(it, {}) for it in ("plan", "validate", "fmt", "show", "output", "state pull", "providers schema")]
    assert_no_reads(server, "tofu", [*others, ("state list", {"state": "f"})])
    assert_no_canary(server)


def test_a_tofu_read_reaches_no_backend(place, stand_in):
    backend = stand_in("kubernetes_api.py")
    plant(place.work / "main.tf", f'terraform {{\n backend "http" {{ address = "{backend.address}/state" }}\n}}\n')
    server = wrap(place, "tofu")
    server.text("tofu_init")
    before = backend.requests()
    place.env["TF_HTTP_RETRY_MAX"] = "0"
    assert "[command:" in text_of(read(wrap(place, "tofu"), "tofu", "state list", {}))
    assert before and backend.requests() == before


def test_tofu_takes_the_options_that_its_help_leaves_out(place):
    plant(place.work / "main.tf", CONFIGURATION)
    server = wrap(place, "tofu")
    server.text("tofu_init", {"backend": False})
    assert server.text("tofu_fmt", {"check": True, "target": ["-"], "stdin_text": "a=1\n"}).endswith("[exit status 3]")
    server.text("tofu_plan", {"out": "saved", "var": ["password=given"]})
    assert "given" in server.text("tofu_show", {"path": "saved"})
    server.text("tofu_apply", {"plan": "saved"})
    again = {"auto_approve": True, "replace": ["terraform_data.queue"], "target": ["terraform_data.queue"]}
    assert "1 added, 0 changed, 1 destroyed" in server.text("tofu_apply", again)
    server.text("tofu_destroy", {"auto_approve": True, "target": ["terraform_data.database"]})
    assert server.text("tofu_state_list") == "terraform_data.queue\n"
