"""Awkward typed calls to real programs that delete, move or overwrite leave the files that the shell line leaves."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.place import STEADY

TREE = r"""
mkdir -p d/sub e keep empty; echo A > a; echo B > b; echo C > c; echo dash > ./-f; echo space > 'x y'
echo one > 1
echo t > d/t.tmp; echo u > d/sub/u.tmp; echo k > d/k.txt; echo o > d/o.bak; echo old > e/old.txt; echo tmp > top.tmp
printf 'ok\nerror 1\nwarn 2\n[12]\nok\n' > log; printf 's/ok/fine/\n' > fix.sed; echo k.txt > names; ln -s a link
touch -d 2001-01-01 a d/o.bak
"""
REPO = f"""{TREE}
git init -qb main .; git add .; git commit -qm one; git branch topic; git branch other; git tag v0
echo A2 > a; git commit -qam two; echo edited > d/k.txt; echo staged > b; git add b; echo new > new
"""
BEFORE = {
    "git": REPO,
    "tar": f"{TREE}\ntar cf old.tar a d; echo newer > a",
    "unzip": f"{TREE}\nzip -qr old.zip a b d; echo newer > a; echo newer > b",
    "zip": f"{TREE}\nzip -qr old.zip a b d",
    "patch": f"{TREE}\necho Z > z; diff -u --label a --label a a z > a.diff; rm z",
}
GIT_STATE = "git for-each-ref; git status --short --branch; git stash list; git config --local --list"


def same(command, arguments, line):
    """The call must do what the line does."""
    return command, arguments, line, False


def either(command, arguments, line):
    """It may also be refused."""
    return command, arguments, line, True


def refused(command, arguments):
    """No line means this, so nothing may change."""
    return command, arguments, "true", True


CASES = [
    refused("mv", {"source": ["a", "b"]}),
    refused("mv", {"source": ["a", "b", "keep"]}),
    refused("mv", {"dest": "b"}),
    refused("mv", {"source": ["a"], "dest": "b", "target_directory": "keep"}),
    refused("mv", {"source": ["a"], "extra_args": ["-v", "c"], "dest": "keep"}),
    same("mv", {"source": ["a", "b"], "dest": "keep"}, "mv a b keep"),
    same("mv", {"dest": "b", "source": "a"}, "mv a b"),
    same("mv", {"source": ["a", "b"], "target_directory": "keep"}, "mv -t keep a b"),
    same("mv", {"source": ["a", "b"], "extra_args": ["-t", "keep"]}, "mv -t keep a b"),
    same("mv", {"source": "-f", "dest": "x y"}, "mv -- -f 'x y'"),
    same("mv", {"source": "a", "dest": "b", "backup": "false"}, "mv a b"),
    same("mv", {"source": "a", "dest": "b", "backup": True}, "mv --backup a b"),
    same("mv", {"source": "a", "dest": "b", "backup": "numbered"}, "mv --backup=numbered a b"),
    same("mv", {"source": 1, "dest": "2"}, "mv 1 2"),
    either("mv", {"source": "a", "dest": 3.10}, "mv a 3.10"),
    refused("cp", {"source": '["a", "b"]'}),
    refused("cp", {"source": "[]", "dest": "b"}),
    same("cp", {"recursive": True, "source": ["d", "a"], "dest": "keep"}, "cp -r d a keep"),
    same("cp", {"source": "a", "dest": "[1]"}, "cp a '[1]'"),
    same("cp", {"source": "link", "dest": "b", "dereference": False}, "cp -P link b"),
    same("cp", {"source": "a", "dest": "b", "suffix": "-old", "b": True}, "cp -b -S -old a b"),
    same("cp", {"source": "a", "dest": "b", "no_clobber": "false"}, "cp a b"),
    refused("ln", {"force": True, "target": ["a", "b"]}),
    refused("ln", {"force": True, "link_name": "b"}),
    same("ln", {"symbolic": True, "force": True, "target": "a", "link_name": "b"}, "ln -sf a b"),
    same("ln", {"symbolic": True, "target": "d/k.txt"}, "ln -s d/k.txt"),
    same("ln", {"symbolic": True, "target": ["../a", "../b"], "target_directory": "keep"}, "ln -st keep ../a ../b"),
    refused("install", {"source": ["a", "b"]}),
    same("install", {"mode": "600", "source": "a", "dest": "b"}, "install -m 600 a b"),
    same("install", {"directory": True, "source": ["p", "q"]}, "install -d p q"),
    same("rm", {"file": ["-f", "x y"]}, "rm -- -f 'x y'"),
    same("rm", {"file": "*"}, "rm '*'"),
    same("rm", {"file": ["d"], "recursive": "false"}, "rm d"),
    same("rm", {"file": ["a"], "interactive": "never"}, "rm --interactive=never a"),
    same("rm", {"file": ["-r", "d"]}, "rm -- -r d"),
    same("rm", {"file": "[1]"}, "rm '[1]'"),
    same("rmdir", {"directory": ["empty", "keep"]}, "rmdir empty keep"),
    refused("chmod", {"file": ["1", "a"]}),
    refused("chmod", {"mode": "600", "reference": "d", "file": "a"}),
    same("chmod", {"mode": "600", "file": ["a", "b"]}, "chmod 600 a b"),
    same("chmod", {"mode": "-r", "file": "a"}, "chmod -- -r a"),
    same("chmod", {"mode": "u+x,go=", "file": "d", "recursive": True}, "chmod -R u+x,go= d"),
    same("chmod", {"reference": "d", "file": ["1", "a"]}, "chmod --reference=d 1 a"),
    same("truncate", {"size": "-1", "file": ["a", "log"]}, "truncate -s -1 a log"),
    same("truncate", {"reference": "a", "file": "log"}, "truncate -r a log"),
    same("shred", {"remove": True, "file": "a"}, "shred -u a"),
    same("shred", {"remove": "false", "iterations": 0, "file": "a"}, "shred -n 0 a"),
    refused("uniq", {"output": "b"}),
    refused("uniq", {"input": ["a", "b"]}),
    refused("uniq", {"input": "b", "extra_args": ["a"]}),
    same("uniq", {"output": "b", "input": "log"}, "uniq log b"),
    same("sort", {"file": ["a", "b"], "output": "c", "reverse": True}, "sort -r -o c a b"),
    refused("split", {"lines": 1, "prefix": "log"}),
    same("split", {"lines": 2, "numeric_suffixes": True, "file": "log", "prefix": "p"}, "split -l 2 -d log p"),
    same("tee", {"file": ["a", "-f"], "append": True, "stdin_text": "more\n"}, "echo more | tee -a -- a -f"),
    same("gzip", {"file": ["a", "-f"], "name": False}, "gzip -n -- a -f"),
    same("gzip", {"file": "a", "suffix": "-z", "keep": "true", "name": False}, "gzip -nk -S -z a"),
    same("xz", {"file": "a", "keep": False}, "xz a"),
    same("sed", {"expression": "/error|warn/!d", "in_place": True, "input_file": "log", "regexp_extended": True},
         "sed -Ei '/error|warn/!d' log"),
    same("sed", {"expression": ["s/ok/a/", "s/a/b/"], "in_place": True, "input_file": "log"},
         "sed -i -e s/ok/a/ -e s/a/b/ log"),
    same("sed", {"expression": "s/ok/no/", "in_place": "False", "input_file": "log"}, "sed s/ok/no/ log"),
    same("sed", {"expression": "/error/p", "in_place": True, "input_file": "log", "quiet": True},
         "sed -ni /error/p log"),
    same("sed", {"expression": r"s/\n/,/g", "in_place": True, "input_file": "log", "null_data": True},
         r"sed -zi 's/\n/,/g' log"),
    either("sed", {"file": "fix.sed", "expression": "s/fine/2/", "in_place": True, "input_file": "log"},
           "sed -i -f fix.sed -e s/fine/2/ log"),
    same("sed", {"in_order": ["-f", "fix.sed", "-e", "s/fine/2/"], "in_place": True, "input_file": ["log", "a"]},
         "sed -i -f fix.sed -e s/fine/2/ log a"),
    refused("sed", {"in_place": True, "input_file": ["d", "log"]}),
    refused("sed", {"expression": "1d", "in_place": "", "input_file": "log"}),
    same("find", {"delete": True, "name": "*.tmp", "path": "d"}, "find d -name '*.tmp' -delete"),
    same("find", {"delete": True, "name": "*.tmp", "maxdepth": 1, "path": ["d", "e"]},
         "find d e -maxdepth 1 -name '*.tmp' -delete"),
    same("find", {"delete": True, "path": "d", "expression": ["-name", "*.tmp", "-o", "-name", "*.bak"]},
         r"find d \( -name '*.tmp' -o -name '*.bak' \) -delete"),
    same("find", {"exec": ["rm", "-f", "{}"], "mtime": "+30", "type": "f", "path": "d"},
         r"find d -type f -mtime +30 -exec rm -f {} \;"),
    same("find", {"exec": ["rm", "{}", "+"], "mtime": "-30", "type": "f", "path": "d"},
         "find d -type f -mtime -30 -exec rm {} +"),
    same("find", {"delete": True, "path": "d", "extra_args": ["-name", "*.tmp"]}, "find d -name '*.tmp' -delete"),
    same("find", {"delete": True, "regex": ".*(tmp|bak)", "regextype": "posix-extended", "path": "d"},
         "find d -regextype posix-extended -regex '.*(tmp|bak)' -delete"),
    same("find", {"path": "d", "type": "f", "expression": ["!", "-name", "*.txt"], "delete": True},
         "find d -type f ! -name '*.txt' -delete"),
    refused("find", {"path": "d", "name": "*.tmp", "extra_args": ["-o", "-name", "*.bak"], "delete": True}),
    refused("find", {"path": ["d", "-delete"]}),
    refused("find", {"path": ["d", "!"], "name": "k.txt", "delete": True}),
    refused("find", {"path": "d", "exec": ["true", ";", "-delete"]}),
    refused("find", {"path": "d", "exec": ["true", "{}", "+", "-delete"]}),
    refused("find", {"path": "d", "delete": True, "exec": ["cp", "{}", "keep"]}),
    refused("find", {"path": "d", "delete": True, "expression": ["-name", "x", ")", "-o", "(", "-true"]}),
    same("xargs", {"command": ["rm", "-r"], "stdin_text": "d\n"}, "echo d | xargs rm -r"),
    same("xargs", {"command": ["mv", "-n", "{}", "b"], "I": "{}", "stdin_text": "a\n"},
         "echo a | xargs -I{} mv -n {} b"),
    same("timeout", {"command": ["cp", "-s", "a", "z"], "duration": "9"}, "timeout 9 cp -s a z"),
    same("env", {"command": ["sh", "-c", "echo $X > b"], "name_value": "X=new"}, "env X=new sh -c 'echo $X > b'"),
    same("env", {"command": ["rm", "-r", "d"]}, "env rm -r d"),
    same("flock", {"file": "c", "command": "rm a"}, "flock c -c 'rm a'"),
    same("perl", {"i": True, "p": True, "e": "s/ok/no/", "arguments": ["log"]}, "perl -i -pe s/ok/no/ log"),
    refused("tee", {"file": ["a"], "extra_args": ["b"]}),
    refused("timeout", {"command": ["9", "rm", "a"]}),
    same("tar", {"create": True, "file": "new.tar", "file_arg": ["d"], "exclude": "*.TMP", "ignore_case": True,
                 "remove_files": True}, "tar -cf new.tar --remove-files --ignore-case --exclude='*.TMP' d"),
    same("tar", {"create": True, "file": "new.tar", "files_from": "names", "directory": "d", "remove_files": True},
         "tar -cf new.tar --remove-files -C d -T names"),
    same("tar", {"extract": True, "file": "old.tar", "file_arg": "d/k.txt", "directory": "keep"},
         "tar -xf old.tar -C keep d/k.txt"),
    same("tar", {"extract": True, "file": "old.tar", "backup": "false"}, "tar -xf old.tar"),
    same("tar", {"delete": True, "file": "old.tar", "file_arg": ["a"]}, "tar --delete -f old.tar a"),
    same("zip", {"m": True, "zipfile": "new.zip", "list": ["a", "b"]}, "zip -m new.zip a b"),
    refused("zip", {"m": True, "list": ["a", "b"]}),
    either("zip", {"m": True, "r": True, "zipfile": "new.zip", "list": "d", "extra_args": ["-x", "*.txt"]},
           "zip -mr new.zip d -x '*.txt'"),
    either("unzip", {"o": True, "file": "old.zip", "x": "a"}, "unzip -o old.zip -x a"),
    either("unzip", {"o": True, "file": "old.zip", "d": "keep"}, "unzip -o old.zip -d keep"),
    same("unzip", {"o": True, "file": "old.zip", "list": "a"}, "unzip -o old.zip a"),
    same("patch", {"origfile": "a", "patchfile": "a.diff"}, "patch a a.diff"),
    refused("patch", {"patchfile": "a.diff", "stdin_text": "1c1\n< x\n---\n> y\n"}),
    either("rsync", {"archive": True, "exclude": "*", "include": "*.txt", "delete_excluded": True, "src": "d/",
                     "dest": "e/"}, "rsync -a --include='*.txt' --exclude='*' --delete-excluded d/ e/"),
    same("rsync", {"archive": True, "filters": ["--include=*.txt", "--exclude", "*"], "delete_excluded": True,
                   "src": "d/", "dest": "e/"}, "rsync -a --include='*.txt' --exclude='*' --delete-excluded d/ e/"),
    same("rsync", {"archive": True, "exclude": ["*.tmp", "*.bak"], "delete": True, "src": "d/", "dest": "e/"},
         "rsync -a --exclude='*.tmp' --exclude='*.bak' --delete d/ e/"),
    same("rsync", {"archive": True, "delete": True, "dry_run": "true", "src": "d/", "dest": "e/"}, "true"),
    refused("rsync", {"archive": True, "delete": True, "src": ["d/", "e/"]}),
    refused("rsync", {"archive": True, "delete": True, "src": "d/", "filters": ["--exclude"], "dest": "e/"}),
    refused("git checkout", {"branch": "d"}),
    refused("git reset", {"tree_ish": "b"}),
    same("git checkout", {"file": ["d"]}, "git checkout -- d"),
    same("git checkout", {"branch": "topic", "file": "a"}, "git checkout topic -- a"),
    same("git checkout", {"b": "fresh", "branch": "topic"}, "git checkout -b fresh topic"),
    same("git reset", {"hard": True, "tree_ish": "HEAD~1"}, "git reset --hard HEAD~1"),
    same("git reset", {"pathspec": "b"}, "git reset -- b"),
    same("git restore", {"source": "topic", "file": "a"}, "git restore -s topic a"),
    same("git branch", {"D": True, "branch_name": ["topic", "other"]}, "git branch -D topic other"),
    same("git branch", {"move": True, "branch_name": "topic", "start_point": "renamed"}, "git branch -m topic renamed"),
    refused("git branch", {"force": True, "branch_name": ["topic", "main"]}),
    refused("git branch", {"D": True, "branch_name": "topic", "start_point": "other"}),
    same("git tag", {"force": True, "tagname": "v0", "commit": "main"}, "git tag -f v0 main"),
    refused("git tag", {"force": True, "tagname": ["v0", "main"]}),
    same("git config set", {"name": "user.name", "value": "Ann"}, "git config set user.name Ann"),
    refused("git mv", {"force": True, "source": ["a", "c"]}),
    same("git rm", {"pathspec": ["-f"], "cached": True}, "git rm --cached -- -f"),
    same("git clean", {"force": True, "exclude": "new"}, "git clean -f -e new"),
    same("git stash push", {"message": "d", "pathspec": "b"}, "git stash push -m d -- b"),
    same("fd", {"pattern": "tmp$", "path": "d", "exec": ["rm", "-f", "{}"]}, "fd 'tmp$' d -x rm -f {}"),
    same("fd", {"exec_batch": ["rm"], "extension": "bak"}, "fd -e bak -X rm"),
    either("fd", {"pattern": "-f", "exec": ["rm", "--"]}, r"fd -x rm -- \; -- -f"),
    either("fd", {"pattern": "tmp$", "path": "d", "extra_args": ["-X", "rm"]}, "fd 'tmp$' d -X rm"),
    refused("fd", {"path": "d", "exec": ["rm"]}),
    refused("fd", {"pattern": "k.txt", "exec": ["true"], "exec_batch": ["rm"]}),
    refused("fd", {"pattern": "k.txt", "exec": ["true", ";", "-x", "rm"]}),
]  # fmt: skip
OUTSIDE = {"fd", "rsync", "zip", "unzip", "xz", "patch", "git config set"}


def state(place, program):
    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        # An archive holds the time at which it was made.
        is_plain = path.is_file() and path.suffix not in (".tar", ".zip")
        return oct(path.stat().st_mode), path.read_bytes() if is_plain else None

    paths = (path for path in place.work.rglob("*") if ".git" not in path.parts)
    files = {str(path.relative_to(place.work)): describe(path) for path in paths}
    more = {"git": GIT_STATE, "tar": "tar tf old.tar; tar tf new.tar", "zip": "unzip -Z1 new.zip"}.get(program, "")
    return files, sorted(shell(place, more).splitlines())


def shell(place, line):
    env = place.env | STEADY
    return subprocess.run(["sh", "-c", line], cwd=place.work, env=env, input="", capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("command", "arguments", "line", "may_refuse"),
    [pytest.param(*case, id=case[0], marks=[pytest.mark.outside] * (case[0] in OUTSIDE)) for case in CASES],
)
def test_the_files_are_what_the_shell_line_leaves(place, learned, command, arguments, line, may_refuse):
    program, _, path = command.partition(" ")
    place.use(program)

    def prepare():
        shutil.rmtree(place.work)
        place.work.mkdir()
        shell(place, BEFORE.get(program, TREE))
        return state(place, program)

    untouched = prepare()
    shell(place, line)
    wanted = state(place, program)
    prepare()
    spec = learned(place, program)
    done = place.run("cli2mcp", "call", "--spec", spec, path or program, json.dumps(arguments), env=STEADY)
    was_refused = done.returncode == 2
    assert may_refuse or not was_refused, done.stderr
    assert "There is no parameter" not in done.stderr or line != "true", done.stderr
    assert state(place, program) == (untouched if was_refused else wanted), done.stdout + done.stderr


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """Gives the spec file of a program, which is learned only once."""
    folder = tmp_path_factory.mktemp("specs")

    def spec_of(place, program) -> Path:
        if not (file := folder / f"{program}.toml").exists():
            file.write_text(place.run("cli2mcp", "spec", program).stdout)
        return file

    return spec_of
