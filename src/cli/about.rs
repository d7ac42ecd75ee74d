//! The commands that describe knockon itself: completions, the man page and JSON Schemas.

use std::io;
use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, Subcommand, ValueEnum};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{Arguments, Outcome, output};
use crate::project::Config;
use crate::report::json::Envelope;
use crate::report::{change, diff, imports, json, map, needs, record};

#[derive(Subcommand)]
pub enum AboutCommand {
    /// Print a shell's completion script
    #[command(
        after_help = "Examples:\n  knockon completions bash > ~/.local/share/bash-completion/completions/knockon"
    )]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = "Examples:\n  knockon man > ~/.local/share/man/man1/knockon.1")]
    Man,
    /// Print the JSON Schema of a command's output, or of knockon.toml
    #[command(after_help = "Examples:\n  knockon schema diff\n  knockon schema config > knockon.schema.json")]
    Schema { name: SchemaName },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaName {
    Change,
    Diff,
    Check,
    Map,
    Needs,
    Imports,
    Ack,
    Gate,
    Signoff,
    Dismiss,
    Link,
    Config,
}

pub fn run(command: &AboutCommand) -> Result<Outcome> {
    output::print(|out| match command {
        AboutCommand::Completions { shell } => {
            // Into memory first: the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "knockon", &mut script);
            out.write_all(&script)
        }
        AboutCommand::Man => man_page(out),
        AboutCommand::Schema { name } => json::write_value(out, &schema(*name)),
    })?;
    Ok(Outcome::Passed)
}

/// One page for all commands, so that there is one file to install.
fn man_page(out: &mut dyn Write) -> io::Result<()> {
    let program = Arguments::command();
    let page = clap_mangen::Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for command in program.get_subcommands() {
        let name = command.get_name();
        let part = clap_mangen::Man::new(command.clone().bin_name(format!("knockon {name}")).disable_help_flag(true));
        let mut text = Vec::new();
        part.render_synopsis_section(&mut text)?;
        part.render_description_section(&mut text)?;
        part.render_options_section(&mut text)?;
        part.render_extra_section(&mut text)?;
        let text = String::from_utf8_lossy(&text).replace(".SH EXTRA\n", ".PP\n").replace(".SH ", ".SS ");
        write!(out, ".SH \"KNOCKON {}\"\n{text}", name.to_uppercase())?;
    }
    Ok(())
}

pub(super) fn schema(name: SchemaName) -> Schema {
    fn output<T: JsonSchema>() -> Schema {
        SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<Envelope<T>>()
    }
    match name {
        SchemaName::Change => output::<change::json::ChangeJson>(),
        SchemaName::Diff => output::<diff::json::DiffJson>(),
        SchemaName::Check => output::<crate::report::check::json::CheckJson>(),
        SchemaName::Map => output::<map::MapJson>(),
        SchemaName::Needs => output::<needs::json::ExportJson>(),
        SchemaName::Imports => output::<imports::ImportsJson>(),
        SchemaName::Ack | SchemaName::Gate | SchemaName::Signoff | SchemaName::Dismiss | SchemaName::Link => {
            output::<record::AnswersJson>()
        }
        SchemaName::Config => schemars::schema_for!(Config),
    }
}
