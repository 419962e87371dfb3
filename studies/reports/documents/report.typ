// Sets the blocks that typesetting.py gives.
#let doc = json(bytes(sys.inputs.document))
#let soft = rgb("#5b6775")
#let scripts = ("Arabic", "Hebrew", "Devanagari", "Bengali", "Tamil", "Thai", "Georgian", "Armenian")
#let others = (..scripts.map(name => "Noto Sans " + name), "WenQuanYi Micro Hei")
#let sans = ("Noto Sans", ..others)

#set document(title: doc.title)
#set page(paper: "a4", margin: (x: 21mm, y: 22mm), footer: context {
  set text(font: sans, size: 7.5pt, fill: soft)
  grid(columns: (1fr, auto), column-gutter: 2em, doc.title, counter(page).display("1 of 1", both: true))
})
#set text(font: ("Libertinus Serif", ..sans), size: 11pt, lang: "en", fill: rgb("#1d2733"))
#set par(justify: true, leading: 0.62em)
#show heading: set text(font: sans)
#show heading.where(level: 1): set text(size: 13.5pt, fill: rgb("#124d88"))
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading: set block(above: 1.7em, below: 0.9em)
#show figure: set block(spacing: 1.6em)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.caption: it => block(width: 100%, sticky: it.position == top, align(left, text(size: 9.5pt)[
  *#it.supplement #context it.counter.display(it.numbering).* #it.body
]))

#let cell((value, note)) = {
  value
  if note != "" [\ #text(size: 6.8pt, fill: soft, note)]
}

#let set-table(part) = {
  show figure: set block(breakable: part.rows.len() > 14)
  let figures = part.header.len() - part.words
  figure(caption: part.text, kind: table, {
    set text(font: sans, size: 8pt, number-width: "tabular")
    set par(justify: false, leading: 0.45em)
    table(
      columns: (if part.words > 2 { 2fr } else { 1.3fr },) + (1.3fr,) * (part.words - 1) + (1fr,) * figures,
      align: (x, _) => if x < part.words { left } else { right },
      inset: (x: 4.5pt, y: 3.8pt),
      stroke: (_, y) => (bottom: if y == 0 { 0.6pt } else { 0.3pt + rgb("#d5dae0") }),
      table.header(..part.header.map(name => table.cell(align: bottom, strong(name)))),
      ..part.rows.map(row => row.map(each => table.cell(breakable: false, cell(each)))).flatten(),
    )
  })
}

// A chart keeps the size of its type, unless it would not fit the page.
#let set-chart(part) = figure(caption: part.text, layout(room => {
  let natural = measure(image(bytes(part.svg), format: "svg"))
  let shrink = calc.min(0.64, room.width / natural.width, 215mm / natural.height)
  image(bytes(part.svg), format: "svg", width: shrink * natural.width, alt: part.text)
}))

#{
  set par(justify: false)
  text(font: sans, size: 21pt, weight: "bold", doc.title)
  v(-0.9em)
  text(font: sans, size: 10pt, fill: soft, doc.subtitle + " · " + doc.date)
  line(length: 100%, stroke: 0.6pt + soft)
}

#for part in doc.blocks {
  if part.kind == "heading" { heading(level: part.level, part.text) }
  else if part.kind == "table" { set-table(part) }
  else if part.kind == "chart" { set-chart(part) }
  else if part.kind == "warning" { block(fill: rgb("#fdf1d9"), inset: 9pt, radius: 3pt, width: 100%, part.text) }
  else if part.kind == "reference" { block(spacing: 0.7em, par(hanging-indent: 1.5em, justify: false, text(size: 9.5pt, part.text))) }
  else { par(part.text) }
}
