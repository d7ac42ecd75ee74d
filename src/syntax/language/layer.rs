//! The architectural layer of a file, as far as its path tells.

use crate::source::path;
use crate::source::search::lists;
use crate::syntax::spelling::written_words;

/// From the inside out, which is the order of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Layer {
    /// Code that no other layer claims.
    Core,
    Data,
    Jobs,
    #[strum(serialize = "API")]
    Api,
    #[strum(serialize = "UI")]
    Ui,
    Configuration,
    Build,
    Tests,
    Documentation,
}

/// Words of a folder or file name; the one nearest to the file decides.
const WORDS: [(Layer, &str); 6] = [
    (Layer::Core, "domain service usecase"),
    (Layer::Data, "db database migration migrate model entity entities repository repositories dao persistence sql"),
    (Layer::Jobs, "job worker task event consumer listener subscriber queue cron"),
    (Layer::Api, "api route router urls controller handler endpoint view dto serializer schema graphql proto openapi"),
    (Layer::Ui, "ui frontend component page template widget screen static"),
    (Layer::Configuration, "config conf configuration setting"),
];

/// Suffixes, and whole file names.
const KINDS: [(Layer, &str); 6] = [
    (Layer::Documentation, "md mdx rst adoc README LICENSE CHANGELOG"),
    (
        Layer::Build,
        "Cargo.toml package.json pyproject.toml setup.py setup.cfg go.mod go.sum go.work pom.xml package.xml \
         build.gradle.kts gradle lock package-lock.json pnpm-lock.yaml requirements.txt CMakeLists.txt cmake Makefile mk \
         BUILD bazel bzl Dockerfile Jenkinsfile .gitlab-ci.yml",
    ),
    (Layer::Data, "sql prisma"),
    (Layer::Api, "proto graphql gql avsc thrift msg srv idl"),
    (Layer::Ui, "html css scss less vue svelte jsx tsx jinja j2 hbs"),
    (Layer::Configuration, "toml yaml yml json ini cfg conf properties env xml tf"),
];

impl Layer {
    /// The layer that the suffix and the words of a path name. [`super::FileRole::layer`] has the last word.
    pub(super) fn by_name(file: &str) -> Self {
        let (name, extension) = (path::file_name(file), path::extension(file));
        let kind = KINDS.iter().find(|(_, kinds)| lists(kinds, name) || lists(kinds, extension));
        match kind.map(|(layer, _)| *layer) {
            _ if name.starts_with(".env") => Self::Configuration,
            Some(Self::Configuration) if Self::by_words(file) == Some(Self::Api) && is_schema(file) => Self::Api,
            Some(layer) => layer,
            None => Self::by_words(file).unwrap_or(Self::Core),
        }
    }

    /// Whether the name of a folder says nothing about a layer, so that it may name a domain.
    pub fn is_unclaimed(folder: &str) -> bool {
        let file = format!("{folder}/x");
        let role = super::FileRole::of(&file);
        !folder.starts_with('.') && !role.is_test() && !role.is_documentation() && Self::by_name(&file) == Self::Core
    }

    fn by_words(file: &str) -> Option<Self> {
        let parts = std::iter::once(path::stem(file)).chain(path::parent(file).rsplit('/'));
        parts.filter_map(|name| written_words(name).last().map(str::to_lowercase)).find_map(|word| {
            let names = |words: &str| {
                lists(words, &word) || word.strip_suffix('s').is_some_and(|singular| lists(words, singular))
            };
            WORDS.iter().find(|(_, words)| names(words)).map(|(layer, _)| *layer)
        })
    }

    /// Its name in reports and in JSON.
    pub fn label(self) -> &'static str {
        self.into()
    }

    /// Whether it is part of what runs in production.
    pub fn is_product(self) -> bool {
        self <= Self::Configuration
    }
}

fn is_schema(file: &str) -> bool {
    ["openapi", "swagger", "schema"].iter().any(|word| file.to_lowercase().contains(word))
}

#[cfg(test)]
mod tests {
    use super::Layer::*;

    #[test]
    fn the_nearest_telling_name_decides() {
        for (file, layer) in [
            ("src/lib.rs", Core),
            ("api/services/billing.py", Core),
            ("src/shop/OrderController.java", Api),
            ("api/openapi.yaml", Api),
            ("api/deploy.yaml", Configuration),
            ("shop/migrations/0001_initial.py", Data),
            ("web/order.worker.ts", Jobs),
            ("web/Badge.tsx", Ui),
            (".github/workflows/ci.yml", Build),
            ("docs/ref/settings.txt", Documentation),
            ("tests/models.py", Tests),
        ] {
            assert_eq!(crate::syntax::FileRole::of(file).layer(), layer, "{file}");
        }
    }
}
