# The functions that jaq lacks, or that behave otherwise there. `functions.rs` has those written in Rust.

# For `rewrite.rs`, which cannot use a name that a filter may define anew.
def _last: .[-1];
def _each: .[];

def values: select(. != null);
def nulls: select(. == null);
def booleans: select(type == "boolean");
def numbers: select(type == "number");
def strings: select(type == "string");
def arrays: select(type == "array");
def objects: select(type == "object");
def iterables: select(. >= []);
def scalars: select(. < []);
def isinfinite: type == "number" and fabs == infinite;
def isfinite: type == "number" and fabs != infinite;
def finites: select(isfinite);
def abs: if . < 0 then -. end;
def toboolean:
  if . == true or . == "true" then true
  elif . == false or . == "false" then false
  else error("\(_describe) cannot be parsed as a boolean") end;

def _bound: if type == "number" then . else error("Range bounds must be numeric") end;
def range($from; $to; $by): if $by == 0 then empty else _range($from | _bound; $to | _bound; $by | _bound) end;
def range($from; $to): range($from; $to; 1);
def range($to): range(0; $to; 1);
def _count($name): if . < 0 then error("\($name) doesn't support negative count") end;
def limit($n; f): _limit($n | _count("limit"); f);
def _skip($n; f): skip($n | floor; f);
def skip($n; f): _skip($n | _count("skip"); f);
def nth($n): .[$n];
def nth($n; f): first(_skip($n | _count("nth"); f));
def input: first(inputs, error("break"));
def debug: .;
def debug(f): .;
def stderr: .;
def halt_error: _fail;
def halt_error($status): _fail;

def keys: keys_unsorted | sort;
def in(container): . as $key | container | has($key);
def inside(container): . as $part | container | contains($part);
def IN(candidates): . as $value | any(candidates; . == $value);
def IN(source; candidates): any(source | IN(candidates); .);
def INDEX(rows; key): reduce rows as $row ({}; . + {($row | key | tostring): $row});
def INDEX(key): INDEX(.[]; key);
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1:][0];
def reverse: [.[range(length - 1; -1; -1)]];
def _flatten($depth): .[] | if $depth != 0 and type == "array" then _flatten($depth - 1) end;
def flatten: [_flatten(-1)];
def flatten($depth): if $depth < 0 then error("flatten depth must not be negative") else [_flatten($depth)] end;
def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];
def combinations: . as $all | reduce range(length) as $at ([]; . + ($all[$at][] | [.]));
def combinations($n): [limit($n; repeat(.))] | combinations;
def trimstr($end): ltrimstr($end) | rtrimstr($end);

def getpath($path):
  if $path | type == "array" then reduce $path[] as $key (.; .[$key])
  else error("Path must be specified as an array") end;
def del(f): delpaths([path(f)]);
def map_values(f): _update(.[]; f);
def pick(f): . as $whole | reduce path(f) as $path (null; setpath($path; $whole | getpath($path)));
def leaf_paths: paths(scalars);
def walk(f): def step: if type == "array" then map(step) elif type == "object" then map_values(step) end | f; step;
def from_entries:
  reduce .[] as $entry ({};
    . + ($entry | {(.key // .Key // .name // .Name): (if has("value") then .value else .Value end)}));
def with_entries(f): to_entries | map(f) | from_entries;
def tostream:
  def events($path):
    if isempty(.[]?) then [$path, .]
    else (keys_unsorted[] as $key | .[$key] | events($path + [$key])), [$path + keys_unsorted[-1:]] end;
  events([]);

def match($regex; $flags): _matches($regex; $flags)[];
def match($regex): if $regex | type == "array" then match($regex[0]; $regex[1]) else match($regex; null) end;
def test($regex): if $regex | type == "array" then test($regex[0]; $regex[1]) else test($regex; null) end;
def _named: reduce (.captures[] | select(.name)) as $group ({}; . + {($group.name): $group.string});
def capture($regex; $flags): match($regex; $flags) | _named;
def capture($regex): match($regex) | _named;
def scan($regex; $flags): match($regex; "g" + $flags) | if .captures == [] then .string else [.captures[].string] end;
def scan($regex): scan($regex; null);
def split($regex; $flags): _gaps($regex; "g" + $flags);
def splits($regex; $flags): split($regex; $flags)[];
def splits($regex): splits($regex; null);
# The first outputs of the replacement make the first result, its second ones the second, and so on.
def sub($regex; replacement; $flags):
  _gaps($regex; $flags) as $gaps
  | [match($regex; $flags) | _named | [replacement]] as $new
  | (range($new | map(length) | max // 0) as $turn
    | [(range($new | length) as $at | select($new[$at] | has($turn)) | $gaps[$at] + $new[$at][$turn]), $gaps[-1]]
    | add) // .;
def sub($regex; replacement): sub($regex; replacement; null);
def gsub($regex; replacement; $flags): sub($regex; replacement; "g" + $flags);
def gsub($regex; replacement): sub($regex; replacement; "g");

def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;
def todate: todateiso8601;
def fromdate: fromdateiso8601;

def @text: tostring;
def @json: tojson;
