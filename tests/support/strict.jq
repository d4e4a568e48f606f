# Read before every filter of json_is. jq's own `all`, and its `any` when negated, hold of an empty
# selection, so a check of a figure would pass when the figure is missing.
def selection(f): [f] | if length == 0 then error("the selection is empty") else .[] end;
def all(f; condition): [selection(f) | select(condition | not)] == [];
def all(condition): all(.[]; condition);
def all: all(.);
def any(f; condition): [selection(f) | select(condition)] != [];
def any(condition): any(.[]; condition);
def any: any(.);

# For a list that may well be empty, such as the warnings. It must exist.
def none(f; condition): [f | select(condition)] == [];
def none(condition): none(.[]; condition);
