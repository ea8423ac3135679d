//! Two ways to write the same pages.
//!
//! Both give the same readable text, links, fields, and accessible roles and names. Their elements,
//! classes, ids and scripts differ, so no CSS selector written for one would work on the other.

use crate::Edition;

/// The parts that pages are made of. Arguments are HTML: pass users' text through [`escape`].
pub(crate) trait Markup: Sync {
    fn document(&self, title: &str, content: &[String]) -> String;
    fn paragraph(&self, content: &str) -> String;
    fn link(&self, href: &str, text: &str) -> String;
    fn list(&self, items: &[String]) -> String;
    fn table(&self, headings: &[&str], rows: &[Vec<String>]) -> String;
    /// A box that hides the list items that do not contain what is typed in it.
    fn filter(&self) -> String;
    fn input(&self, label: &str, name: &str, kind: &str, value: &str) -> String;
    fn select(&self, label: &str, name: &str, options: &[(i64, &str)], selected: i64) -> String;
    fn form(&self, form: &Form<'_>) -> String;
}

#[derive(Debug)]
pub(crate) struct Form<'a> {
    pub action: &'a str,
    pub csrf: &'a str,
    pub fields: &'a [String],
    pub button: &'a str,
    /// A question that the browser asks before it submits.
    pub confirm: Option<&'a str>,
}

pub(crate) fn of(edition: Edition) -> &'static dyn Markup {
    if edition.is_rewrite() { &Semantic } else { &Tables }
}

pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn option_tags(options: &[(i64, &str)], selected: i64) -> String {
    let tag = |&(value, name): &(i64, &str)| {
        let selected = if value == selected { " selected" } else { "" };
        format!(r#"<option value="{value}"{selected}>{name}</option>"#)
    };
    options.iter().map(tag).collect()
}

fn confirmation(form: &Form<'_>) -> String {
    form.confirm.map(|question| format!(r#" onsubmit="return confirm('{question}')""#)).unwrap_or_default()
}

/// The legacy app: a layout table, presentational tags, and roles added after the fact.
struct Tables;

impl Markup for Tables {
    fn document(&self, title: &str, content: &[String]) -> String {
        format!(
            r##"<HTML lang=en><HEAD><TITLE>{title}</TITLE><LINK rel=icon href="data:,"></HEAD>
<BODY bgcolor="#e8e4d8"><CENTER><TABLE role=presentation width=640 cellpadding=8 bgcolor=white>
<TR><TD><DIV role=navigation><A href="/"><FONT size=4>Task board</FONT></A></DIV></TD></TR>
<TR><TD><DIV role=main id=content><DIV role=heading aria-level=1><FONT size=5>{title}</FONT></DIV>
{}
</DIV></TD></TR></TABLE></CENTER></BODY></HTML>"##,
            content.join("\n")
        )
    }

    fn paragraph(&self, content: &str) -> String {
        format!("<P><FONT face=Verdana size=2>{content}</FONT></P>")
    }

    fn link(&self, href: &str, text: &str) -> String {
        format!(r#"<A class=lnk href="{href}">{text}</A>"#)
    }

    fn list(&self, items: &[String]) -> String {
        let rows: String = items.iter().map(|item| format!("<DIV role=listitem>{item}</DIV>\n")).collect();
        format!("<DIV role=list id=rows>\n{rows}</DIV>")
    }

    fn table(&self, headings: &[&str], rows: &[Vec<String>]) -> String {
        let head: String = headings.iter().map(|heading| format!("<TH align=left>{heading}")).collect();
        let row = |cells: &Vec<String>| format!("<TR><TD>{}&nbsp;\n", cells.join("&nbsp;<TD>"));
        format!("<TABLE border=1>\n<TR>{head}\n{}</TABLE>", rows.iter().map(row).collect::<String>())
    }

    fn filter(&self) -> String {
        r#"<DIV><LABEL for=q>Filter</LABEL> <INPUT id=q name=filter type=text oninput="doFilter(this.value)"></DIV>
<SCRIPT>
function doFilter(q) {
  var rows = document.getElementById("rows").children;
  for (var i = 0; i < rows.length; i++) {
    rows[i].style.display = rows[i].textContent.toLowerCase().indexOf(q.toLowerCase()) < 0 ? "none" : "";
  }
}
</SCRIPT>"#
            .to_owned()
    }

    fn input(&self, label: &str, name: &str, kind: &str, value: &str) -> String {
        format!(
            r#"<DIV><LABEL for=f_{name}>{label}</LABEL> <INPUT id=f_{name} name={name} type={kind} value="{value}"></DIV>"#
        )
    }

    fn select(&self, label: &str, name: &str, options: &[(i64, &str)], selected: i64) -> String {
        let options = option_tags(options, selected);
        format!(
            "<DIV><LABEL for=f_{name}>{label}</LABEL> <SELECT id=f_{name} name={name}>{options}</SELECT></DIV>"
        )
    }

    fn form(&self, form: &Form<'_>) -> String {
        let Form { action, csrf, fields, button, .. } = form;
        format!(
            r#"<FORM method=post action="{action}"{}><INPUT type=hidden name=csrf value="{csrf}">
{}
<DIV><BUTTON type=submit><FONT size=2>{button}</FONT></BUTTON></DIV></FORM>"#,
            confirmation(form),
            fields.join("\n")
        )
    }
}

/// The rewrites: semantic elements and a style sheet.
struct Semantic;

impl Markup for Semantic {
    fn document(&self, title: &str, content: &[String]) -> String {
        format!(
            r#"<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <title>{title}</title>
    <link rel="icon" href="data:,">
    <style>
      body {{ font: 1rem/1.6 system-ui; max-width: 40rem; margin: 2rem auto }}
      .field {{ margin-block: .75rem }}
    </style>
  </head>
  <body>
    <nav class="top-bar"><a class="brand" href="/">Task board</a></nav>
    <main>
      <div class="page-title"><h1>{title}</h1></div>
      <div class="stack">{}</div>
    </main>
  </body>
</html>
"#,
            content.join("\n")
        )
    }

    fn paragraph(&self, content: &str) -> String {
        format!(r#"<p class="note">{content}</p>"#)
    }

    fn link(&self, href: &str, text: &str) -> String {
        format!(r#"<a href="{href}"><span class="link-text">{text}</span></a>"#)
    }

    fn list(&self, items: &[String]) -> String {
        let cards: String = items.iter().map(|item| format!(r#"<li class="card">{item}</li>"#)).collect();
        format!(r#"<ul class="cards">{cards}</ul>"#)
    }

    fn table(&self, headings: &[&str], rows: &[Vec<String>]) -> String {
        let head: String =
            headings.iter().map(|heading| format!(r#"<th scope="col">{heading}</th>"#)).collect();
        let row = |cells: &Vec<String>| format!("<tr><td>{}</td></tr>", cells.join("</td><td>"));
        let body: String = rows.iter().map(row).collect();
        format!(r#"<table class="grid"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"#)
    }

    fn filter(&self) -> String {
        r#"<div class="field">
  <label for="card-filter">Filter</label>
  <input type="text" name="filter" id="card-filter">
</div>
<script>
  document.querySelector("input[name=filter]").addEventListener("input", ({ target }) => {
    for (const card of document.querySelectorAll(".card")) {
      card.hidden = !card.textContent.toLowerCase().includes(target.value.toLowerCase());
    }
  });
</script>"#
            .to_owned()
    }

    fn input(&self, label: &str, name: &str, kind: &str, value: &str) -> String {
        format!(
            r#"<div class="field">
  <label for="{name}-field">{label}</label>
  <input type="{kind}" name="{name}" value="{value}" id="{name}-field">
</div>"#
        )
    }

    fn select(&self, label: &str, name: &str, options: &[(i64, &str)], selected: i64) -> String {
        format!(
            r#"<div class="field">
  <label for="{name}-field">{label}</label>
  <select name="{name}" id="{name}-field">{}</select>
</div>"#,
            option_tags(options, selected)
        )
    }

    fn form(&self, form: &Form<'_>) -> String {
        let Form { action, csrf, fields, button, .. } = form;
        format!(
            r#"<form action="{action}" method="post"{}>
  <input name="utf8" value="&#x2713;" type="hidden">
  <input name="authenticity_token" value="{csrf}" type="hidden">
  {}
  <div class="actions"><button class="primary" type="submit">{button}</button></div>
</form>"#,
            confirmation(form),
            fields.join("\n")
        )
    }
}
