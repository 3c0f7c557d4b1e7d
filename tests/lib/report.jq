# What the tests ask of a JSON report. Claims are judged by ./judge, which explains the strictness.

def some(values; $text): [values] | if length > 0 then .[] else error("nothing comes of: \($text)") end;
def is_null: type == "null";
def is_null($key): if type == "object" and has($key) then .[$key] | is_null else error("no member \($key)") end;
def known: if is_null then error("a value is null") else . end;

# jq compiles its operators to calls of these names, so each replaces one: <, <=, >, >=, + and ==.
def comparable(a; b): some(a; "an operand") as $a | some(b; "an operand") as $b |
    if $a != null and ($a | type) == ($b | type) then [$a, $b]
    else error("\($a | tojson) does not compare with \($b | tojson)") end;
def _less(a; b): comparable(a; b) | . == sort and .[0] != .[1];
def _lesseq(a; b): comparable(a; b) | . == sort;
def _greater(a; b): b < a;
def _greatereq(a; b): b <= a;
def _plus(a; b): (a | known) as $a | (b | known) as $b | [$a, $b] | add;
def _equal(a; b): a as $a | b as $b |
    if $a != null or $b != null then $a != $b | not else error("both sides of == are null") end;

def add: reduce (some(.[]; "add") | known) as $term (null; if is_null then $term else . + $term end);
def all(values; claim): [some(values; "the values of all") | some(claim; "the claim of all")] | unique == [true];
def all(claim): all(.[]; claim);
def not: if type == "boolean" then . != true else error("\(tojson) is neither true nor false") end;

def near($wanted; $tolerance): (known - $wanted | fabs) <= $tolerance * $wanted;
def found($code): any(.findings[]; .code == $code);
def message($code): [some(.findings[] | select(.code == $code); "message(\($code))").message] | join(" ");
def threads: [.processes[].threads[]];
def region($name): some(.regions[] | select(.name == $name); "region(\($name))");
def compute: [.phases[] | select(.kind == "compute")];
def verdict(claims): [claims] | if unique == [true] then empty else error("the claims gave \(.)") end;
