//! The part of `diff` that maps the symbols and literals that a branch touched.

use super::Branch;
use super::code::CodeAnalysis;
use crate::cli::map::Survey;
use crate::code::imports::ImportGraph;
use crate::code::owners::Owners;
use crate::impact::dependents::Couplings;
use crate::source::Gap;
use crate::workspace::references::{Corpus, Touched};

pub(super) fn analyse(branch: &Branch, code: &CodeAnalysis) -> Couplings {
    let comparison = branch.comparison;
    let revision = comparison.old_commit.as_deref().unwrap_or("HEAD");
    let changed = comparison.files.iter().map(|file| file.old_path.as_str());
    let (owners, couplings) =
        rayon::join(|| Owners::find(&comparison.old, revision, changed), || map(branch, code, revision));
    let failed = |error| Couplings { gaps: vec![Gap::new("not_traced", format!("{error:#}"))], ..Couplings::default() };
    let mut couplings = couplings.unwrap_or_else(failed);
    couplings.gaps.extend(owners.gaps.iter().cloned());
    Couplings { owners, ..couplings }
}

fn map(branch: &Branch, code: &CodeAnalysis, revision: &str) -> anyhow::Result<Couplings> {
    let Branch { settings, comparison, new_needs: needs, .. } = *branch;
    let (snapshot, touched) = (&comparison.new, Touched::by(comparison));
    let is_idle = touched.subjects.is_empty();
    // Where only configuration changed, nobody has read the imports yet.
    let own_imports =
        (!is_idle && code.imports.file_count == 0).then(|| ImportGraph::read(snapshot, &settings.config.code));
    let own_imports = own_imports.transpose()?;
    let imports = own_imports.as_ref().unwrap_or(&code.imports);
    let corpus = if is_idle {
        Corpus::empty(snapshot, imports)
    } else {
        Corpus::read(snapshot, imports, &settings.config.code.excluded()?)
    };
    let (base, touched) = (Some((&comparison.old, revision)), &touched);
    let survey = Survey {
        settings,
        snapshot,
        imports,
        needs,
        base,
        touched: Some(touched),
        steps: 1,
        width: 0,
        package_steps: 1,
    };
    Ok(survey.map(&corpus, touched.subjects.clone())?.into())
}
