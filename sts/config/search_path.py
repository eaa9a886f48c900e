"""Where configuration files are found: the user's folder first, then the packaged ones."""

from pathlib import Path
from typing import Any, ClassVar

import yaml
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf

from sts.support.errors import ConfigError
from sts.support.launch import Launch

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the files inside the package; a checkout has them at its root.
CONFIG_DIR = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


class _UserFilesFirst(SearchPathPlugin):
    """Hydra's own `--config-dir` comes last, where a packaged file of the same name would win."""

    folder: ClassVar[Path | None] = None

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.folder is not None:
            search_path.prepend("user", f"file://{self.folder}", anchor="main")


def register_configs(user_dir: Path | None = None) -> None:
    """Make the user's files, and the settings of every feature group, known to Hydra."""
    if user_dir is not None and not user_dir.is_dir():
        raise ConfigError(f"The config folder {user_dir} does not exist.")
    _UserFilesFirst.folder = user_dir and user_dir.resolve()
    Plugins.instance().register(_UserFilesFirst)
    OmegaConf.register_new_resolver("launch_id", lambda: Launch.current().id, replace=True)
    # As one node, since a defaults list cannot say "every file of this folder".
    ConfigStore.instance().store("feature_groups", group_settings(user_dir), package="group")


def group_settings(user_dir: Path | None = None) -> dict[str, dict[str, Any]]:
    """The content of each `group/<name>.yaml`, by name."""
    return {name: _read_group_file(path) for name, path in config_files("group", user_dir).items()}


def config_files(config_group: str, user_dir: Path | None = None) -> dict[str, Path]:
    """The file behind each choice of a config group."""
    folders = filter(None, (CONFIG_DIR, user_dir))
    paths = (path for folder in folders for path in sorted((folder / config_group).glob("*.yaml")))
    return {path.stem: path for path in paths}


def _read_group_file(path: Path) -> dict[str, Any]:
    try:
        content: Any = OmegaConf.to_container(OmegaConf.load(path))
    except (yaml.YAMLError, UnicodeError) as error:
        raise ConfigError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict) or not content.keys() & {"_target_", "members"}:
        raise ConfigError(
            f"{path} must name the group's class as `_target_: module.Class`, or list other "
            "groups as `members: [...]`."
        )
    return content
