"""Seeded damage to a record: to what its lines say, and to the way in which its file is saved."""

import json
import re

SPACING = (
    "\t\v\f\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
    "\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
)
NEARLY_SPACING = (
    "\x00\x08\x0e\x1a\x1b\x7f\x84\x86\xad\u180e\u200b\u200c\u200d\u200e\u2027\u202a\u2060"
    "\u2800\u3164\ufffd\ufffe"
)
FENCES = ["```", "```json", "```jsonl"]
NEARLY_FENCES = ["``", "````", "```JSON", "``` json", "```json5", "```é", "~~~"]
SCRAPS = ["{", "}", "[", "]", "[{", "[  {", "[\t{", "[]", "{}", '"', '"type":', "null", "{ {"]
FORMATS = ["0", "1", "2", "3", "4", "-0", "-3", "2.0", "4.0", "4e0", '"4"', "true", "[4]", "9" * 30]
ENCODINGS = ["utf-8-sig", "utf-16"]
LINE_ENDS = ["\n", "\r", "\r\n", "\n\r", "\r\r\n"]


def change_content(lines, rng):
    at, other = rng.randrange(len(lines)), rng.randrange(len(lines))
    line = lines[at]
    place = rng.randrange(len(line))
    match rng.randrange(7):
        case 0:
            del lines[at]
        case 1:
            lines.insert(other, line)
        case 2:
            lines[at], lines[other] = lines[other], line
        case 3:
            lines[at:] = [line[:place]]
        case 4:
            lines[at] = re.sub(r'"certificate":\{.*?\}', '"certificate":null', line)
        case 5:
            digit = rng.choice(list(re.finditer(r"(?<=[:\[])\d", line))).start()
            lines[at] = line[:digit] + rng.choice("0123789") + line[digit + 1 :]
        case _:
            lines[at] = line[:place] + rng.choice(["", *'A0"{},\\\né']) + line[place + 1 :]


def change_header(lines, rng):
    header = re.sub(r'"format":\d', f'"format":{rng.choice(FORMATS)}', lines[0])
    extra = rng.choice(["", "", '"x":0.5,', '"format":3,', '"x":{"a":1,"a":2},', '"x":NaN,'])
    at = rng.choice([0, 0, 0, 1, 2, len(lines)])
    lines[at : at + rng.randrange(2)] = ["{" + extra + header[1:]]


def reformat(lines, rng):
    indent = rng.choice([None, 0, 2, "\t"])
    if rng.randrange(3):
        at = rng.choice([0, len(lines) - 1, rng.randrange(len(lines))])
        lines[at : at + 1] = json.dumps(json.loads(lines[at]), indent=indent).split("\n")
    else:
        lines[:] = json.dumps([json.loads(line) for line in lines], indent=indent).split("\n")


def padding(rng):
    return "".join(rng.choices(rng.choice([SPACING] * 4 + [NEARLY_SPACING]), k=rng.randrange(3)))


def change_layout(lines, rng):
    at = rng.choice([0, len(lines) - 1, rng.randrange(len(lines))])
    gap = at + rng.randrange(2)
    match rng.randrange(8):
        case 0 | 1:
            lines[at] = padding(rng) + lines[at] + padding(rng)
        case 2 | 3:
            lines.insert(gap, padding(rng))
        case 4 | 5:
            fence = rng.choice(rng.choice([FENCES, FENCES, NEARLY_FENCES]))
            lines.insert(gap, padding(rng) + fence + padding(rng))
        case 6:
            lines.insert(gap, padding(rng) + rng.choice(SCRAPS))
        case _:
            lines[at] = lines[at].replace(":", ":" + padding(rng), 1)


def saved(lines, rng):
    ends = rng.choice([["\n"], ["\n"], [rng.choice(LINE_ENDS)], LINE_ENDS])
    text = "".join(line + rng.choice(ends) for line in lines)
    text = rng.choice(["", "", "", "\ufeff"]) + rng.choice([text, text.rstrip("\r\n")])
    if rng.randrange(12) == 0:
        text = text[: rng.choice([0, 1, len(text) - 1, rng.randint(0, len(text))])]
    return text.encode(rng.choice(["utf-8"] * 10 + ENCODINGS), errors="replace")


def mutated(lines, rng):
    """The bytes of a file that once held these lines."""
    lines = list(lines)
    if change := rng.choice([change_content] * 3 + [change_header, reformat] + [None] * 3):
        change(lines, rng)
    for _ in range(rng.randrange(4)):
        change_layout(lines, rng)
    return saved(lines, rng)
