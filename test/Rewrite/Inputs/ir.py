"""Reads the part of LLVM IR that proofs need, as opt prints it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

# The bits of the exponent, and of the significand with its leading one.
FORMATS = {"half": (5, 11), "bfloat": (8, 8), "float": (8, 24), "double": (11, 53)}
FORMATS |= {"small_half": (3, 3), "small_float": (4, 4)}
FLOAT_WIDTHS = {name: sum(bits) for name, bits in FORMATS.items()}
NARROW_ADDRESS_SPACES = {"2", "3", "5", "6"}
TYPE_START = re.compile(r"[<\[{]|(i\d+|ptr|void|label|metadata|" + "|".join(FORMATS) + ")$")


class Unsupported(Exception):
    """The IR has something that the prover gives no meaning to."""


@dataclass(frozen=True)
class Type:
    """`kind` is int, ptr, vector, array, struct, void, or the name of a float type."""

    kind: str
    width: int = 0
    members: tuple[Type, ...] = ()

    @property
    def scalars(self) -> list[Type]:
        return [self] if self.width else [s for member in self.members for s in member.scalars]

    @property
    def alignment(self) -> int:
        if self.kind in ("array", "struct"):
            return max(member.alignment for member in self.members)
        return 1 << ((sum(s.width for s in self.scalars) - 1) // 8).bit_length()

    def offset(self, index: int) -> int:
        """Where a member starts, or with the number of members, where the last one ends."""
        end = 0
        for number, member in enumerate(self.members):
            end += -end % member.alignment
            if number == index:
                break
            end += member.size
        return end

    @property
    def size(self) -> int:
        end = self.offset(len(self.members)) or 1
        return end + -end % self.alignment


@dataclass(frozen=True)
class Operand:
    type: Type
    text: str
    attributes: tuple[str, ...] = ()


@dataclass
class Instruction:
    """For a call, `opcode` is the callee. `flags` also has predicates and result attributes."""

    name: str
    block: str
    opcode: str
    type: Type = Type("void")
    flags: list[str] = field(default_factory=list)
    operands: list[Operand] = field(default_factory=list)
    # The successors of a branch, or the predecessors of a phi.
    labels: list[str] = field(default_factory=list)
    # align, and metadata with its text.
    extras: dict[str, str] = field(default_factory=dict)
    # What a getelementptr indexes.
    pointee: Type = Type("void")


@dataclass
class Function:
    # The define line, with its attribute group and metadata written out.
    header: str
    arguments: dict[str, Operand]
    instructions: dict[str, Instruction]

    def attribute(self, name: str) -> str | None:
        found = re.search(f'"{name}"="([^"]*)"', self.header)
        return found[1] if found else None


def split(text: str, separator: str) -> list[str]:
    """Splits outside brackets and quotes."""
    parts, depth = [""], 0
    for token in re.findall(r'"[^"]*"|.', text):
        depth += (token in "([{<") - (token in ")]}>")
        if token == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


def parse_type(text: str) -> Type:
    if found := re.fullmatch(r"([<\[])(\d+) x (.*).", text):
        kind = "vector" if found[1] == "<" else "array"
        return Type(kind, members=(parse_type(found[3]),) * int(found[2]))
    if text.startswith("{"):
        return Type("struct", members=tuple(map(parse_type, split(text[1:-1], ","))))
    if found := re.fullmatch(r"ptr(?: addrspace\((\d+)\))?", text):
        return Type("ptr", 32 if found[1] in NARROW_ADDRESS_SPACES else 64)
    if re.fullmatch(r"i\d+", text):
        return Type("int", int(text[1:]))
    if text in FLOAT_WIDTHS or text in ("void", "label", "metadata"):
        return Type(text, FLOAT_WIDTHS.get(text, 0))
    raise Unsupported(f"the type {text}")


def take_type(text: str) -> tuple[list[str], Type, list[str]]:
    """The first type in `text`, with the words before and after it."""
    words = split(text, " ")
    start = next((n for n, word in enumerate(words) if TYPE_START.match(word)), None)
    if start is None:
        raise Unsupported(text)
    end = start + 1 + "".join(words[start + 1:]).startswith("addrspace(")
    return words[:start], parse_type(" ".join(words[start:end])), words[end:]


def parse_operand(text: str) -> Operand:
    _, kind, words = take_type(text)
    start = next((n for n, word in enumerate(words) if word in ("splat", "getelementptr")), -1)
    return Operand(kind, " ".join(words[start:]), tuple(words[:start]))


def parse_instruction(name: str, block: str, text: str) -> Instruction:
    opcode, _, rest = re.sub(r"^(tail|musttail|notail) ", "", text).partition(" ")
    result, parts = Instruction(name, block, opcode), []
    for part in split(rest, ","):
        key, _, value = part.partition(" ")
        if key == "align" or key.startswith("!"):
            result.extras[key] = value
        elif key == "label":
            result.labels.append(value)
        else:
            parts.append(part)
    if not parts:
        return result

    result.flags, result.type, words = take_type(parts[0])
    first = Operand(result.type, " ".join(words))
    if opcode == "call":
        callee = re.fullmatch(r"@([^(]*)\((.*)\)", words[0])
        if not callee:
            raise Unsupported(text)
        result.opcode = callee[1]
        result.operands = [parse_operand(part) for part in split(callee[2], ",")]
    elif opcode == "phi":
        for pair in [first.text, *parts[1:]]:
            value, label = split(pair[1:-1], ",")
            result.operands.append(Operand(result.type, value))
            result.labels.append(label)
    elif "to" in words:
        at = words.index("to")
        result.operands = [Operand(result.type, " ".join(words[:at]))]
        result.type = parse_type(" ".join(words[at + 1:]))
    else:
        result.operands = [first] if words else []
        for part in parts[1:]:
            is_typed = len(split(part, " ")) > 1 and TYPE_START.match(part.split()[0])
            result.operands.append(parse_operand(part) if is_typed else Operand(first.type, part))
        infer_type(result)
    return result


def infer_type(instruction: Instruction) -> None:
    """For the instructions whose first type is not that of their result."""
    first, operands = instruction.type, instruction.operands
    if instruction.opcode in ("icmp", "fcmp"):
        instruction.type = Type("vector", members=(Type("int", 1),) * len(first.scalars))
    elif instruction.opcode == "select":
        instruction.type = operands[1].type
    elif instruction.opcode == "extractelement":
        instruction.type = first.members[0]
    elif instruction.opcode == "extractvalue":
        instruction.type = first.members[int(operands[1].text)]
    elif instruction.opcode == "shufflevector":
        instruction.type = Type("vector", members=first.members[:1] * len(operands[2].type.members))
    elif instruction.opcode == "getelementptr":
        instruction.pointee, instruction.type = first, operands[0].type


class Module:
    def __init__(self, text: str):
        for name, body in re.findall(r"^(%\S+) = type (.*)", text, re.M)[::-1]:
            text = re.sub(re.escape(name) + r"(?![\w.])", body, text)
        groups = dict(re.findall(r"^(?:attributes )?([#!]\d+) = (.*)", text, re.M))
        text = re.sub(r"(?<= )[#!]\d+\b", lambda found: groups[found[0]], text)
        self.bodies = {
            found[1]: found[0]
            for found in re.finditer(r"^define [^@]*@([^(]*)\(.*?^}$", text, re.M | re.S)
        }
        self.globals = re.findall(r"^(@\S+) = ", text, re.M)
        self.tables = {
            name: parse_operand(split(rest, ",")[0])
            for name, rest in re.findall(r"^(@\S+) = (?!external).*?\bconstant (.*)", text, re.M)
        }


def parse_function(text: str) -> Function:
    header, *lines = text.splitlines()[:-1]
    signature = next(word for word in split(header, " ") if word.startswith("@"))
    arguments = map(parse_operand, split(signature[signature.index("(") + 1:-1], ","))
    function = Function(header, {argument.text: argument for argument in arguments}, {})
    block = ""
    for number, line in enumerate(lines):
        if found := re.match(r"(\S+):", line):
            block = "%" + found[1]
        elif found := re.match(r"  (?:(%\S+) = )?([a-z].*)", line):
            name = found[1] or f"line {number}"
            function.instructions[name] = parse_instruction(name, block, found[2])
    return function
