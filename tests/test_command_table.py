"""A program with a command table too large to read whole is read a service at a time."""

import json

import pytest
from support.place import eventually

SERVICES = ["depot", *(f"other{number}" for number in range(50)), "yard"]
SHAPES = {
    "Text": {"type": "string"},
    "Count": {"type": "integer"},
    "Switch": {"type": "boolean"},
    "Grade": {"type": "string", "enum": ["new", "used"]},
    "Names": {"type": "list", "member": {"shape": "Text"}},
    "Size": {"type": "structure", "members": {"Width": {"shape": "Count"}, "Height": {"shape": "Count"}}},
    "Request": {
        "type": "structure",
        "required": ["CrateName"],
        "members": {
            "CrateName": {"shape": "Text", "documentation": "<p>Its <code>name</code>. It is unique.</p>"},
            **{name: {"shape": name} for name in ("Count", "Switch", "Grade", "Names", "Size")},
            # The root's `--region` would take this flag.
            "Reg": {"shape": "Text"},
        },
    },
}


def model(name):
    operations = {
        verb: {"name": verb, "input": {"shape": "Request"}, "documentation": f"<p>{verb} now.</p><p>More.</p>"}
        for verb in ("PutCrate", "DropCrate")
    }
    metadata = {"protocol": "json", "endpointPrefix": name, "serviceId": name, "serviceFullName": f"The {name}"}
    return {"metadata": {**metadata, "apiVersion": "2020-01-01"}, "operations": operations, "shapes": SHAPES}


@pytest.fixture
def cloud(place):
    for name in SERVICES:
        folder = place.root / "models" / name / "2020-01-01"
        folder.mkdir(parents=True)
        (folder / "service-2.json").write_text(json.dumps(model(name)))
    place.env |= {"AWS_DATA_PATH": str(place.root / "models"), "AWS_EC2_METADATA_DISABLED": "true"}
    return place.install("programs/cloud_awscli.py", "cloud")


def call(place, command, arguments, *flags):
    return place.run("cli2mcp", "call", "-v", "cloud", command, json.dumps(arguments), *flags)


def runs(done):
    return done.stderr.count(" probe")


def test_a_call_reads_only_its_service_and_arrives_as_sent(place, cloud):
    arguments = {"crate_name": "-a b", "count": -3, "switch": False, "grade": "newer", "names": ["x", "y z"]}
    done = call(place, "yard put-crate", {**arguments, "size": "Width=1,Height=2", "region": "moon"})
    sent = {"CrateName": "-a b", "Count": -3, "Switch": False, "Grade": "newer", "Names": ["x", "y z"]}
    assert json.loads(done.stdout) == {**sent, "Size": {"Width": 1, "Height": 2}, "region": "moon"}
    assert runs(done) == 2
    assert runs(call(place, "yard drop-crate", {"crate_name": "a"})) == 1


def test_a_tool_has_short_texts_and_the_global_options(place, cloud):
    tools = place.wrap(cloud, "--tools", "all").tools()
    schema = tools["cloud_depot_put_crate"]["inputSchema"]
    assert sum(name.endswith("_crate") for name in tools) == 2 * len(SERVICES)
    assert {"region", "query", "output", "profile"} <= schema["properties"].keys()
    assert "reg" not in schema["properties"] and schema["required"] == ["crate_name"]
    assert schema["properties"]["crate_name"]["description"] == "Its name."
    assert "Width=,Height=" in schema["properties"]["size"]["description"]
    assert tools["cloud_depot_put_crate"]["description"].startswith("PutCrate now.")


def test_the_rest_is_read_once_in_the_background(place, cloud):
    server = place.wrap(cloud)
    assert "cloud_find_command" in server.tools()
    assert eventually(lambda: any((place.home / ".cache/cli2mcp").glob("models/*")), seconds=90)
    # The one run is the check for a change.
    assert runs(call(place, "other7 put-crate", {"crate_name": "a"}, "--dry-run")) == 1


def test_rules_hold_before_the_rest_is_read(place, cloud):
    rules = ["--exclude", "yard drop-crate", "--confirm", "depot"]
    server = place.wrap(cloud, *rules, "-v")
    server.tools()
    assert server.stderr().count(" probe") <= 3
    assert "not available" in server.refusal("cloud_run", {"args": ["--region", "x", "yard", "drop-crate"]})
    assert "CrateName" in server.text("cloud_yard_put_crate", {"crate_name": "a"})
    assert "approval" in server.refusal("cloud_depot_put_crate", {"crate_name": "a"})


def test_a_rule_that_matches_nothing_is_an_error(place, cloud):
    done = call(place, "yard put-crate", {"crate_name": "a"}, "--exclude", "yard drop-crates")
    assert done.returncode and "matches no command" in done.stderr


def test_fixed_arguments_select_a_service(place, cloud):
    server = place.wrap(cloud, "--", "--region", "moon", "depot")
    assert json.loads(server.text("cloud_depot_put_crate", {"crate_name": "a"})) == {"CrateName": "a", "region": "moon"}
    assert "--crate-name" in server.text("cloud_help", {"path": "put-crate"})


def test_a_service_that_cannot_be_read_is_lost_alone(place, cloud):
    (place.root / "models/other3/2020-01-01/service-2.json").write_text("{")
    shown = place.run("cli2mcp", "inspect", "cloud").stdout
    assert "other3: its parser could not be read" in shown and "cloud_other4_put_crate" in shown


def test_filters_keep_their_order_and_a_list_leaves_the_positionals_alone(place, cloud):
    filters = ["--exclude", "*", "--include", "*.txt", "--exclude", "a.txt"]
    parsed = json.loads(call(place, "copy", {"paths": ["a", "b"], "grants": ["x", "y"], "filters": filters}).stdout)
    assert (parsed["paths"], parsed["grants"], sum(parsed["filters"], [])) == (["a", "b"], ["x", "y"], filters)
    assert "order" in call(place, "copy", {"paths": ["a", "b"], "exclude": ["*"], "include": ["a"]}).stderr


def test_json_input_is_denied_with_any_option_that_it_could_set(place, cloud):
    arguments = {"crate_name": "a", "cli_input_json": '{"Switch": true}'}
    assert call(place, "yard put-crate", arguments, "--dry-run").returncode == 0
    assert (
        call(place, "yard put-crate", arguments, "--dry-run", "--deny-option=yard put-crate --switch").returncode == 2
    )


def test_false_turns_off_a_structure_of_one_boolean(place):
    place.env["AWS_EC2_METADATA_DISABLED"] = "true"
    place.python("cloud", "import sys, awscli.clidriver\nsys.exit(awscli.clidriver.main())")
    done = call(place, "ec2 modify-instance-attribute", {"instance_id": "i", "source_dest_check": False}, "--dry-run")
    assert "--no-source-dest-check" in done.stdout
