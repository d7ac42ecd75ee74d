use std::io::{Cursor, Write};

use super::{gaps, outline, patched, read_need};
use crate::support::{Workspace, column, flagged, need, project};

/// One module of an export. Each object is its number and its XHTML, and `stamp` goes into all that an export renews.
pub fn export(module: &str, stamp: u32, objects: &[(&str, &str)]) -> String {
    let value = |kind: &str, definition: &str, rest: &str| {
        format!(
            "<ATTRIBUTE-VALUE-{kind}{rest}<DEFINITION><ATTRIBUTE-DEFINITION-{kind}-REF>{definition}</ATTRIBUTE-DEFINITION-{kind}-REF></DEFINITION></ATTRIBUTE-VALUE-{kind}>"
        )
    };
    let object = |(id, text): &(&str, &str)| {
        let values = [
            value("STRING", "id", &format!(" THE-VALUE=\"{id}\">")),
            value("DATE", "on", &format!(" THE-VALUE=\"{stamp}\">")),
            value("XHTML", "text", &format!("><THE-VALUE><h:div>{text}</h:div></THE-VALUE>")),
        ];
        let kind = "<TYPE><SPEC-OBJECT-TYPE-REF>t</SPEC-OBJECT-TYPE-REF></TYPE>";
        format!(
            "<SPEC-OBJECT IDENTIFIER=\"{module}{id}_{stamp}\">{kind}<VALUES>{}</VALUES></SPEC-OBJECT>\n",
            values.concat()
        )
    };
    let listed = objects
        .iter()
        .map(|(id, _)| format!("<OBJECT><SPEC-OBJECT-REF>{module}{id}_{stamp}</SPEC-OBJECT-REF></OBJECT>"));
    let default = value("ENUMERATION", "asil", "><VALUES><ENUM-VALUE-REF>b</ENUM-VALUE-REF></VALUES>");
    format!(
        "<REQ-IF xmlns:h=\"http://www.w3.org/1999/xhtml\"><CREATION-TIME>{stamp}-01-01T00:00:00Z</CREATION-TIME><ENUM-VALUE IDENTIFIER=\"b\" LONG-NAME=\"B\"/>\n\
         <SPEC-OBJECT-TYPE IDENTIFIER=\"t\" LONG-NAME=\"Requirement\"><ATTRIBUTE-DEFINITION-STRING IDENTIFIER=\"id\" LONG-NAME=\"ReqIF.ForeignID\"/>\
         <ATTRIBUTE-DEFINITION-DATE IDENTIFIER=\"on\" LONG-NAME=\"Last Modified On\"/><ATTRIBUTE-DEFINITION-XHTML IDENTIFIER=\"text\" LONG-NAME=\"ReqIF.Text\"/>\
         <ATTRIBUTE-DEFINITION-ENUMERATION IDENTIFIER=\"asil\" LONG-NAME=\"ASIL\"><DEFAULT-VALUE>{default}</DEFAULT-VALUE></ATTRIBUTE-DEFINITION-ENUMERATION></SPEC-OBJECT-TYPE>\n\
         {}<SPECIFICATION LONG-NAME=\"{module}\">{}</SPECIFICATION></REQ-IF>\n",
        objects.iter().map(object).collect::<String>(),
        listed.collect::<String>()
    )
}

fn archive(members: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn xhtml_becomes_text_that_keeps_its_lines() {
    let text = "<h:p>The belt &amp; pulley\n     shall stop in <h:b>40</h:b>&#160;ms.</h:p><h:table><h:tr><h:td>a</h:td><h:td><![CDATA[<b>]]></h:td></h:tr></h:table>";
    let workspace = Workspace::new(&[("a.reqif", &export("M", 2020, &[("C-1", text)]))]);
    let need = read_need(&workspace, "C-1");
    assert_eq!([&need["content"], &need["asil"]], ["The belt & pulley shall stop in 40 ms.\n\na <b>", "B"]);
    assert!(patched(&workspace, "C-1 --from 40ms --to 25ms")[0].starts_with("shall stop in <h:b>25</h:b>&#160;ms."));
}

#[test]
fn two_deliveries_are_compared_with_the_needs_that_link_to_them() {
    let workspace = project(&[need("spec", "S_1", "implements: C-1", "The brake shall stop the belt in 40 ms.")]);
    let outside = Workspace::new(&[]);
    for (name, stamp, limit) in [("old", 2020, 40), ("new", 2021, 25)] {
        let text = format!("The brake shall stop the belt in {limit} ms.");
        outside.write(
            &format!("{name}.reqifz"),
            archive(&[("in/a.reqif", &export("M", stamp, &[("C-1", &text), ("C-2", "It is grey.")]))]),
        );
    }
    let [old, new] = ["old.reqifz", "new.reqifz"].map(|name| outside.path(name).display().to_string());
    let result = workspace.json(&format!("diff --needs '{old}' --needs '{new}' --no-session"));
    assert_eq!(column(&result["changed_needs"], "id"), ["C-1"]);
    assert_eq!(flagged(&result["documents"][0]), ["S_1 old-value"]);
    let result = workspace.json(&format!("change C-1 --from 40ms --to 25ms --with '{old}' --no-session"));
    assert_eq!(flagged(&result["documents"][0]), ["S_1 old-value"]);
}

#[test]
fn numbers_that_repeat_are_told_apart_and_an_older_delivery_gives_way() {
    let workspace = Workspace::new(&[]);
    let members = [export("Main Belt", 2020, &[("1", "a"), ("2", "b")]), export("Motor", 2020, &[("1", "c")])];
    workspace.write("z.reqifz", archive(&[("a.reqif", &members[0]), ("b.reqif", &members[1])]));
    assert_eq!(
        outline(&workspace),
        ["2 z.reqifz/a.reqif:4", "Main_Belt/1 z.reqifz/a.reqif:3", "Motor/1 z.reqifz/b.reqif:3"]
    );
    workspace.commit("start").write("later.reqif", export("Motor", 2021, &[("1", "d")]));
    assert_eq!(column(&workspace.json("diff --no-session")["changed_needs"], "id"), ["Motor/1"]);
    assert!(gaps(&workspace).starts_with("z.reqifz/b.reqif: not read, since later.reqif is a later export"));
}

#[test]
fn other_attribute_names_are_listed_and_can_be_mapped() {
    let text = export("M", 2020, &[("C-1", "It stops.")])
        .replace("ReqIF.ForeignID", "IE PUID")
        .replace("ReqIF.Text", "Primary Text");
    let workspace = Workspace::new(&[("a.reqif", &text)]);
    assert!(
        gaps(&workspace).contains("`ASIL`, `IE PUID`, `Last Modified On`, `Primary Text`; name those"),
        "{}",
        gaps(&workspace)
    );
    workspace
        .write("knockon.toml", "[projects.reqif]\nid = \"IE PUID\"\ncontent = [\"Object Text\", \"Primary Text\"]\n");
    assert_eq!((read_need(&workspace, "C-1")["content"].as_str(), gaps(&workspace).as_str()), (Some("It stops."), ""));
}

#[test]
fn a_malformed_delivery_is_a_gap_or_where_it_was_named_an_error() {
    let whole = export("M", 2020, &[("C-1", "a"), ("C-2", "b")]);
    for (name, bytes, expected) in [
        ("a.reqif", whole.replace("b</h:div>", "b</h:p>").into_bytes(), "a.reqif:4: not valid XML"),
        ("a.reqif", whole.replace("</REQ-IF>", "").into_bytes(), "a.reqif:5: the XML ends too early"),
        ("a.reqif", Vec::new(), "a.reqif:1: there is no element"),
        ("a.reqifz", archive(&[("a.reqif", &whole)])[..90].to_vec(), "a.reqifz: cannot be read"),
        ("a.reqifz", archive(&[("a.txt", "")]), "it holds no .reqif file"),
    ] {
        let workspace = Workspace::new(&[]);
        workspace.write(name, bytes);
        assert!(gaps(&workspace).contains(expected), "{}", gaps(&workspace));
        assert!(workspace.error(&format!("needs --needs {name}")).contains(expected));
    }
}
