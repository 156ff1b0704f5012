"""gridsmith's networks as PyTorch modules. It needs nothing else of the package."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

GIVEN, OPEN = 0, 1


def one_hot(boards: Tensor, codes: int) -> Tensor:
    """Boards may come as [batch, rows, cols, channels] already, as those whose codes pack several clues must."""
    if boards.dim() == 4:
        return F.pad(boards.float(), (0, codes - boards.shape[-1]))
    return F.one_hot(boards.long(), codes).float()


def normalised(x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:])


class Fixed(nn.Module):
    """fnn and the CNNs. [batch, rows, cols] codes in; [batch, cells, classes] logits or [batch, cells] codes out.

    In the encoding `choices`, a cell's class is whether it gets a bulb or is shaded, or else its digit less 1.
    """

    def __init__(
        self,
        kind: str,
        width: int,
        depth: int,
        size: dict[str, int],
        classes: int,
        scale: int,
        centre: int = 0,
        encoding: str = "paper",
        codes: int = 1,
    ) -> None:
        super().__init__()
        self.kind, self.scale, self.centre, self.cells = kind, scale, centre, size["rows"] * size["cols"]
        self.encoding, self.codes = encoding, codes
        if kind == "fnn":
            self.hidden = nn.ModuleList(nn.Linear(width if at else codes * self.cells, width) for at in range(depth))
        else:
            channels = [codes] + [min(8 << at, 64) for at in range(depth)]
            self.convs = nn.ModuleList(nn.Conv2d(a, b, 5, padding=2) for a, b in itertools.pairwise(channels))
            self.dense = nn.Linear(channels[-1] * self.cells, width)
        self.has_classes = kind in ("fnn", "cnn-softmax") or encoding == "choices"
        self.out = nn.Linear(width, self.cells * classes if self.has_classes else self.cells)

    def forward(self, boards: Tensor) -> Tensor:
        if self.encoding == "choices":
            x = one_hot(boards, self.codes).permute(0, 3, 1, 2)
        else:
            x = (boards.float().unsqueeze(1) - self.centre) / self.scale - (0.5 if self.kind == "fnn" else 0)
        if self.kind == "fnn":
            x = x.flatten(1)
            for layer in self.hidden:
                x = layer(x).relu()
        else:
            drops = self.training and self.kind != "cnn"
            for at, conv in enumerate(self.convs):
                x = F.dropout(conv(x).relu(), (0.1, 0.2, 0.25)[min(at, 2)], drops)
            x = F.dropout(self.dense(x.flatten(1)).relu(), 0.3, drops)
        outputs: Tensor = self.out(x)
        return outputs.view(len(x), self.cells, -1) if self.has_classes else outputs


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(normalised(x).permute(0, 3, 1, 2)).relu())
        return x + change.permute(0, 2, 3, 1)


class Resnet(nn.Module):
    """[batch, rows, cols] codes in; [batch, cells, classes] logits out. Digits have a class for each row.

    Where a margin adds rows, `side` is that of the playing area.
    """

    def __init__(self, width: int, depth: int, codes: int, classes: int) -> None:
        super().__init__()
        self.embed = nn.Linear(codes, width, bias=False)
        self.blocks = nn.Sequential(*(Block(width) for _ in range(depth)))
        self.out = nn.Linear(width, classes)

    def forward(self, boards: Tensor, side: int | None = None) -> Tensor:
        x = self.blocks(self.embed(one_hot(boards, self.embed.in_features)))
        logits: Tensor = self.out(normalised(x).flatten(1, 2))
        return logits[..., : max(2, side or boards.shape[1])]


class Transformer(nn.Module):
    """In and out as `Resnet`. It runs `loops` loops, by default those of one training step."""

    HEADS, POSITIONS, REACH, BIAS_GAIN = 4, 25, 8, 10

    def __init__(self, width: int, depth: int, codes: int, classes: int, carries: bool = False) -> None:
        super().__init__()
        self.loops, self.carries = depth, carries
        self.embed = nn.Linear(codes, width, bias=False)
        self.row = nn.Embedding(self.POSITIONS, width)
        self.col = nn.Embedding(self.POSITIONS, width)
        self.offset_bias = nn.Parameter(torch.zeros(self.HEADS, (2 * self.REACH + 1) ** 2))
        self.qkv = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.up = nn.Linear(width, 2 * width)
        self.down = nn.Linear(2 * width, width)
        self.out = nn.Linear(width, classes)

    def forward(self, boards: Tensor, side: int | None = None, loops: int | None = None) -> Tensor:
        rows, cols = boards.shape[1:3]
        cell = torch.arange(rows * cols, device=boards.device)
        row, col = cell // cols, cell % cols
        x = self.embed(one_hot(boards, self.embed.in_features).flatten(1, 2))
        x = x + self.row(row.clamp(max=self.POSITIONS - 1)) + self.col(col.clamp(max=self.POSITIONS - 1))
        down, right = ((at - at[:, None]).clamp(-self.REACH, self.REACH) + self.REACH for at in (row, col))
        bias = self.BIAS_GAIN * self.offset_bias[:, down * (2 * self.REACH + 1) + right]
        h = torch.zeros_like(x)
        for _ in range(loops or self.loops):
            h = h + x
            query, key, value = self.qkv(normalised(h)).unflatten(2, (3, self.HEADS, -1)).permute(2, 0, 3, 1, 4)
            h = h + self.mix(F.scaled_dot_product_attention(query, key, value, bias).transpose(1, 2).flatten(2))
            h = h + self.down(self.up(normalised(h)).relu())
            h = normalised(h) if self.carries else h
        logits: Tensor = self.out(normalised(h))
        return logits[..., : max(2, side or rows)]


class Sight(nn.Module):
    """How well each head of `recurrent` sees one cell from another in the same line."""

    HEADS, REACH, GAIN, OTHER_LOGITS, LOG_SCALE, LOG_DARKNESS = 4, 3, 4, 2, 0.22, -30
    CELL_LOGITS = (5, 3, -3, -3)
    EDGE_LOGITS = ((5, 5, 3, 0), (5, -3, -3, 3), (5, -3, 3, -3), (5, -3, -3, 3))
    FROM_BEHIND = (0, 1, 3, 2)

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.cell = nn.Linear(channels, self.HEADS)
        self.edge = nn.Parameter(torch.zeros(len(self.EDGE_LOGITS), self.HEADS))
        self.offset = nn.Parameter(torch.zeros(self.HEADS, 2 * self.REACH + 1))
        self.unlike = nn.Parameter(torch.zeros(self.HEADS, 1, 1))
        # These go to the device with the weights, since a CUDA graph cannot copy from the host.
        self.cell_logits = nn.Buffer(torch.tensor(self.CELL_LOGITS), persistent=False)
        self.edge_logits = nn.Buffer(torch.tensor(self.EDGE_LOGITS), persistent=False)
        self.from_behind = nn.Buffer(torch.tensor(self.FROM_BEHIND), persistent=False)

    def forward(self, channels: Tensor, edges: Tensor, names: Tensor) -> Tensor:
        """Along the rows of [batch, rows, cols] cells, as [batch, rows, heads, seen, seeing]."""
        cells = F.logsigmoid(self.GAIN * self.cell(channels) + self.cell_logits).mT
        ahead = F.logsigmoid(self.GAIN * self.edge + self.edge_logits)

        def between(gates: Tensor) -> Tensor:
            crossed = gates[edges].mT
            up_to_far_side = (cells + crossed).cumsum(-1) - crossed
            return ((up_to_far_side - cells)[..., None, :] - up_to_far_side[..., None]).triu(1)

        places = torch.arange(names.shape[2], device=names.device)
        offsets = places - places[:, None]
        of_offset = F.logsigmoid(self.GAIN * self.offset + self.OTHER_LOGITS) + self.LOG_SCALE
        by_offset = of_offset[:, offsets.clamp(-self.REACH, self.REACH) + self.REACH]
        are_unlike = (names[..., None] != names[..., None, :])[:, :, None]
        logarithm = between(ahead) + between(ahead[self.from_behind]).mT
        logarithm = logarithm + by_offset.masked_fill(offsets == 0, self.LOG_DARKNESS)
        logarithm = logarithm + are_unlike * F.logsigmoid(self.GAIN * self.unlike + self.OTHER_LOGITS)
        return logarithm.clamp(min=self.LOG_DARKNESS).exp()


def from_other_rows(keys: Tensor) -> Tensor:
    """The keys of [batch, rows, ...] as each row hears those of the others, the louder the more alike they are."""
    sharpness, farthest = 0.3, 100
    rows = keys.flatten(2)
    distances = (rows[:, :, None] - rows[:, None]).square().sum(-1)
    shares = (-sharpness * distances.clamp(max=farthest)).softmax(-1)
    is_itself = torch.eye(rows.shape[1], dtype=torch.bool, device=keys.device)
    return (shares.masked_fill(is_itself, 0) @ rows).view(keys.shape)


class RecurrentLayer(nn.Module):
    """Its states are [batch, rows, cols, digits, width]."""

    def __init__(self, width: int, local: bool, answers: str, compares_lines: bool) -> None:
        super().__init__()
        half, hidden = width // 2, 2 * width
        self.sums_over_digits = ("marks", "names", "numbers").index(answers)
        self.own = nn.Linear(width + (2 + self.sums_over_digits) * half, hidden)
        self.near = nn.Conv2d(half, half, 3, padding=1, groups=half, bias=False)
        self.local = local
        if not local:
            self.send = nn.Linear(width, half)
            self.line = nn.Linear(half, hidden, bias=False)
            self.parallel = nn.Parameter(torch.ones(half)) if compares_lines else None
        self.update = nn.Linear(hidden, 2 * width)

    def forward(self, h: Tensor, embedded: Tensor, sights: list[Tensor]) -> Tensor:
        u = h + embedded
        to_digits, to_neighbours = u.chunk(2, -1)
        planes = to_neighbours.permute(0, 3, 4, 1, 2).flatten(0, 1).contiguous(memory_format=torch.channels_last)
        around = [self.near(planes), F.max_pool2d(planes, 3, stride=1, padding=1)]
        heard = [*(part.unflatten(0, (len(h), -1)).permute(0, 3, 4, 1, 2) for part in around), u]
        if self.sums_over_digits > 0:
            heard.append(to_digits.sum(3, keepdim=True) - to_digits)
        if self.sums_over_digits > 1:
            heard.append(to_digits.cumsum(3) - to_digits)
        shared = self.own(torch.cat(heard, -1))
        if self.local:
            hidden = shared.relu()
        else:
            raw = self.send(u)
            sent = raw.relu().unflatten(-1, (Sight.HEADS, -1))
            along_row = torch.einsum("brhsc,brsdhn->brcdhn", sights[0], sent).flatten(-2)
            along_col = torch.einsum("bchsr,bscdhn->brcdhn", sights[1], sent).flatten(-2)
            if self.parallel is not None:
                keys = raw[..., :1].tanh()
                along_row = along_row + self.parallel * from_other_rows(keys)
                along_col = along_col + self.parallel * from_other_rows(keys.transpose(1, 2)).transpose(1, 2)
            hidden = (shared + self.line(along_row)).relu() + (shared + self.line(along_col)).relu()
        change, gate = self.update(hidden).chunk(2, -1)
        return normalised(h.lerp(change, gate.sigmoid()))


class Recurrent(nn.Module):
    """[batch, rows, cols, 7] scenes in; [loops, batch, cells, classes] logits out. It never stops early.

    From the ninth loop on, it is shown its own earlier beliefs. The noise after each 64 comes from PyTorch's generator.
    """

    SYMBOLS, SYMBOL_SCALE = 24, 4
    EVIDENCE_GAIN, ROUND, CALM_LOOPS, OWN_WEIGHT, SPELL, NOISE = 4, 4, 8, 0.1, 64, 1.0

    def __init__(self, width: int, layers: int, local: bool, answers: str) -> None:
        super().__init__()
        channels, self.answers = 2 * self.SYMBOLS + 2, answers
        self.embed = nn.Linear(channels, width)
        self.embed_digit = None if answers == "marks" else nn.Linear(2, width, bias=False)
        self.sight = None if local else Sight(channels)
        self.layers = nn.ModuleList(RecurrentLayer(width, local, answers, at == 0) for at in range(layers))
        self.evidence = nn.Parameter(torch.zeros(width))
        self.out = nn.Linear(width, 1)

    def forward(self, scenes: Tensor, loops: int) -> Tensor:
        is_open, is_margin, symbol, digit, names, right, below = scenes.long().unbind(-1)
        symbols = F.one_hot(symbol.clamp(max=self.SYMBOLS - 1) + is_margin * self.SYMBOLS, 2 * self.SYMBOLS)
        channels = torch.cat([symbols, is_open[..., None], symbol[..., None] / self.SYMBOL_SCALE], -1)
        embedded = self.embed(channels)[:, :, :, None]
        if self.embed_digit is not None:
            side = int((is_margin[0] == 0).any(1).sum())
            digits = torch.arange(1, side + 1, device=scenes.device)
            is_given = (digit[..., None] == digits).float()
            height = digits / side * (self.answers == "numbers")
            embedded = embedded + self.embed_digit(torch.stack([is_given, height.expand_as(is_given)], -1))
        sights = []
        if self.sight is not None:
            sights = [self.sight(channels, right, names), self.sight(channels.transpose(1, 2), below.mT, names.mT)]
        h, readings = torch.zeros_like(embedded), []
        shown, evidence = embedded, embedded.new_zeros(())
        for done in range(1, loops + 1):
            for layer in self.layers:
                h = layer(h, shown, sights)
            logits = self.out(h).squeeze(-1).flatten(1, 2)
            readings.append(F.pad(logits, (1, 0)) if self.answers == "marks" else logits)
            if done >= self.CALM_LOOPS and done % self.ROUND == 0:
                evidence = self.gathered(evidence, readings[-1].detach(), done) * is_open.flatten(1)[..., None]
                shown = embedded + self.leaning(evidence).view(*h.shape[:-1], 1) * (self.EVIDENCE_GAIN * self.evidence)
        return torch.stack(readings)

    def gathered(self, evidence: Tensor, logits: Tensor, loops: int) -> Tensor:
        if loops % self.SPELL == 0:
            return torch.empty_like(logits).uniform_(-self.NOISE, self.NOISE)
        return evidence + self.OWN_WEIGHT * logits.softmax(-1)

    def leaning(self, evidence: Tensor) -> Tensor:
        classes = evidence.shape[-1]
        leaning = (evidence.softmax(-1) * classes - 1) / max(classes - 1, 1)
        return leaning[..., 1:] if self.answers == "marks" else leaning


def saturated(heard: Tensor) -> Tensor:
    most = 4
    return heard / (1 + heard / most)


class Connections:
    """The cells of a generalist's connections, and how news spreads across them."""

    SIDE_BY_SIDE, BESIDE_CONSTANT = 9, 12
    CHANNELS, IDENTITIES, SCALE, OF_A_CONSTANT, PRIME, MULTIPLIER = 16, 4096, 2, 12, 65_537, 40_503

    def __init__(self, edges: Tensor) -> None:
        member, _, kind, _, cell, first = edges[:, edges[4] >= 0]
        self.members, self.firsts = (cell.unique().scatter(0, cell, row) for row in (member, first))
        links = cell[kind == self.SIDE_BY_SIDE].view(-1, 2)
        self.leaving, self.arriving = links.flatten(), links.flip(1).flatten()
        rows = (cell.unique() - self.firsts) % self.IDENTITIES
        places = rows[:, None] * self.CHANNELS + torch.arange(self.CHANNELS, device=edges.device)
        uniform = (((places + 1) * self.MULTIPLIER % self.PRIME) ** 3 % self.PRIME).double() / self.PRIME
        self.identities = (-self.SCALE * (-uniform.log()).log()).float()
        self.identities[cell[kind == self.BESIDE_CONSTANT]] = self.OF_A_CONSTANT

    def shortfalls(self, tolls: Tensor) -> Tensor:
        """From each variable's tolls, for both its signs, to what it hears."""

        def highest(floor: Tensor, rows: Tensor, values: Tensor) -> Tensor:
            return floor.scatter_reduce(0, rows[:, None].expand_as(values), values, "amax")

        by_member = tolls.view(-1, self.CHANNELS)
        own, arrivals = by_member[self.members], self.identities
        for _ in self.members:
            earlier, arrivals = arrivals, highest(self.identities, self.arriving, (arrivals - own)[self.leaving])
            if torch.equal(earlier, arrivals):
                break
        tops = highest(torch.full_like(own, torch.finfo().min), self.firsts, arrivals - own)[self.firsts]
        return torch.zeros_like(by_member).index_add(0, self.members, (tops - arrivals).relu()).view_as(tolls)


class Layer(nn.Module):
    """One exchange of messages in `looped`."""

    def __init__(
        self,
        width: int,
        messages: int,
        decides: bool,
        variable_kinds: int,
        group_kinds: int,
        signs: int = 1,
        bounded: bool = False,
        saturates: bool = False,
    ) -> None:
        super().__init__()
        self.saturates = saturates
        self.send = nn.Linear(width, signs * messages)
        self.from_state = nn.Linear(width, 2 * width, bias=False)
        self.from_groups = nn.Linear(signs * messages, 2 * width, bias=False)
        self.update = nn.Linear(2 * width, width)
        self.variable_kind = nn.Embedding(variable_kinds, 2 * width)
        self.group_scale = nn.Embedding(group_kinds, messages)
        self.group_shift = nn.Embedding(group_kinds, messages)
        self.keep = nn.Parameter(torch.ones(width))
        if decides:
            self.decision = nn.Embedding(2, 2 * width)
        self.unit = nn.Parameter(torch.full([messages], 0.5)) if bounded else None

    def on(self, kinds: Tensor, edges: Tensor) -> Callable[[Tensor, Tensor, Tensor, Tensor | float], Tensor]:
        """This layer on a graph: from the states, the dropped variables, the heat and any news, to the next states."""
        variable, group, group_kind = edges[:3]
        start, scale, shift = self.variable_kind(kinds), self.group_scale(group_kind), self.group_shift(group_kind)
        if self.unit is not None:
            shift = shift - scale * edges[3, :, None] * self.unit
        messages = self.group_scale.embedding_dim
        no_totals = start.new_zeros(int(group.max()) + 1, messages)
        # With signs, a variable has two rows of messages.
        unheard = start.new_zeros(len(kinds), self.send.out_features).view(-1, messages)

        def exchange(h: Tensor, dropped: Tensor, heat: Tensor, news: Tensor | float) -> Tensor:
            sent = self.send(h).relu().masked_fill(dropped[:, None], 0).view(-1, messages).index_select(0, variable)
            others = no_totals.index_add(0, group, sent).index_select(0, group) - sent
            heard = unheard.index_add(0, variable, shift.addcmul(scale, others).relu()).view(len(kinds), -1)
            if self.saturates:
                heard = saturated(heard)
            hidden = (self.from_state(h) + self.from_groups((1 + heat[:, None]) * heard) + start + news).relu()
            mixed: Tensor = self.keep * h + self.update(hidden)
            return mixed * (mixed.square().mean(-1, keepdim=True) + 1e-6).rsqrt()

        return exchange


class Looped(Layer):
    """`Graph.tensors()` in; [loops, variables] beliefs out, where a positive one means "yes".

    It runs as in mode `network`, but never stops early. It is its own first layer, as its weights are named.
    The generalist is one too, whose edges have further rows: the bound of their group, and their cell.
    """

    ROUND, HOPELESS, GLANCE_LAYERS = 4, -8, 2
    CALM_LAYERS, LEAST_HEAT, MOST_HEAT, ROUNDS_A_RISE, WARMING = 48, 0.1, 0.6, 32, 0.1
    CHILLS, CHILLED_ROUNDS = (0, 0, 0.5, 0, 0.85, 0), 3

    def __init__(
        self,
        width: int,
        prune: bool,
        variable_kinds: int = 4,
        group_kinds: int = 12,
        layers: int = 1,
        messages: int | None = None,
        search: str = "retry",
        signed: bool = False,
        bounded: bool = False,
        saturates: bool = False,
        spreads: bool = False,
    ) -> None:
        self.searches_a_tree = search == "tree"
        shape = (
            width,
            messages or width,
            self.searches_a_tree,
            variable_kinds,
            group_kinds,
            1 + signed,
            bounded,
            saturates,
        )
        super().__init__(*shape)
        self.prune = prune
        self.later = nn.ModuleList(Layer(*shape) for _ in range(layers - 1))
        self.read = nn.Linear(width, 1)
        if self.searches_a_tree:
            self.risk = nn.Linear(width, 1)
        self.spreads = spreads
        if spreads:
            self.toll = nn.Linear(width, 2 * Connections.CHANNELS)
            self.from_cells = nn.Linear(2 * Connections.CHANNELS, 2 * width, bias=False)
            self.cut_off = nn.Linear(width, 1)

    def forward(self, kinds: Tensor, edges: Tensor, loops: int) -> Tensor:
        exchanges = [layer.on(kinds, edges) for layer in self.modules() if isinstance(layer, Layer)]
        prunes_after = math.ceil(self.GLANCE_LAYERS / len(exchanges)) if self.searches_a_tree else 8
        h, heat = self.keep.new_zeros(len(kinds), len(self.keep)), self.keep.new_zeros(len(kinds))
        dropped, beliefs = torch.zeros_like(kinds, dtype=torch.bool), []
        connections = Connections(edges) if self.spreads else None
        for loop in range(1, loops + 1):
            news = self.from_cells(saturated(connections.shortfalls(self.toll(h).relu()))) if connections else 0.0
            for exchange in exchanges:
                h, news = exchange(h, dropped, heat, news), 0.0
            beliefs.append(self.read(h).squeeze(-1).masked_fill(dropped, torch.finfo().min))
            if self.prune and loop == prunes_after:
                dropped = (beliefs[-1] < self.HOPELESS) & (kinds != GIVEN)
            if self.searches_a_tree and loop % self.ROUND == 0 and loop * len(exchanges) >= self.CALM_LAYERS:
                heat = self.warmed(heat, beliefs[-1].detach(), kinds, loop)
        return torch.stack(beliefs).masked_fill(kinds == GIVEN, torch.finfo().max)

    def warmed(self, heat: Tensor, beliefs: Tensor, kinds: Tensor, loops: int) -> Tensor:
        rise, phase = divmod(loops // self.ROUND, self.ROUNDS_A_RISE)
        if phase < self.CHILLED_ROUNDS:
            return torch.full_like(heat, -self.CHILLS[rise % len(self.CHILLS)]).masked_fill(kinds == GIVEN, 0)
        if phase == self.CHILLED_ROUNDS:
            return torch.zeros_like(heat)
        of_full_doubt = self.LEAST_HEAT + (self.MOST_HEAT - self.LEAST_HEAT) * phase / self.ROUNDS_A_RISE
        doubt = (4 * beliefs.sigmoid() * (-beliefs).sigmoid()).masked_fill(kinds == GIVEN, 0)
        return heat.lerp(of_full_doubt * doubt, self.WARMING)


Model = Fixed | Resnet | Transformer | Recurrent | Looped


def build_model(architecture: dict[str, Any]) -> Model:
    """An untrained model, from the `architecture` of a `config.json`."""
    if architecture["kind"] in ("looped", "generalist"):
        optional = ("variable_kinds", "group_kinds", "layers", "messages", "search", "signed", "bounded", "saturates")
        design = {name: architecture[name] for name in (*optional, "spreads") if name in architecture}
        return Looped(architecture["width"], architecture.get("prune", False), **design)
    if architecture["kind"] == "recurrent":
        return Recurrent(*(architecture[name] for name in ("width", "layers", "local", "answers")))
    if architecture["kind"] in ("resnet", "transformer"):
        width, depth, codes, classes = (architecture[name] for name in ("width", "depth", "codes", "classes"))
        if architecture["kind"] == "resnet":
            return Resnet(width, depth, codes, classes)
        return Transformer(width, depth, codes, classes, architecture.get("carries", False))
    return Fixed(**architecture)
