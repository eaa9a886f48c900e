"""Finds config files: in the user's folder first, and then among the packaged ones."""

from pathlib import Path
from typing import Any, ClassVar

import yaml
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from sts.errors import ConfigError
from sts.parallel.launch import Launch

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the files inside the package; a checkout has them at its root.
CONFIG_DIR = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


class _UserFilesFirst(SearchPathPlugin):
    """Puts the user's folder first. With Hydra's own `--config-dir`, a packaged file would win."""

    folder: ClassVar[Path | None] = None

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.folder is not None:
            search_path.prepend("user", f"file://{self.folder}", anchor="main")


def register_configs(user_dir: Path | None = None) -> None:
    """Make the user's files, and the settings of every feature group, known to Hydra."""
    if user_dir is not None:
        _check_user_files(user_dir)
    _UserFilesFirst.folder = user_dir and user_dir.resolve()
    Plugins.instance().register(_UserFilesFirst)
    OmegaConf.register_new_resolver("launch_id", lambda: Launch.current().id, replace=True)
    folder = str(_UserFilesFirst.folder or CONFIG_DIR)
    OmegaConf.register_new_resolver("config_dir", lambda: folder, replace=True)
    # As one node, since a defaults list cannot say "every file of this folder".
    ConfigStore.instance().store("feature_groups", group_settings(user_dir), package="group")


def group_settings(user_dir: Path | None = None) -> dict[str, dict[str, Any]]:
    """Return the content of each `group/<name>.yaml`, by name."""
    return {name: _read_group_file(path) for name, path in config_files("group", user_dir).items()}


def config_files(config_group: str, user_dir: Path | None = None) -> dict[str, Path]:
    """Return the file behind each choice of a config group."""
    if user_dir is not None and not user_dir.is_dir():
        raise ConfigError(f"The config folder {user_dir} does not exist.")
    folders = filter(None, (CONFIG_DIR, user_dir))
    paths = (path for folder in folders for path in sorted((folder / config_group).glob("*.yaml")))
    return {path.stem: path for path in paths}


def is_users_choice(config_group: str, name: str) -> bool:
    """Tell whether a choice comes from the user's folder, as last registered."""
    folder = _UserFilesFirst.folder
    return folder is not None and (folder / config_group / f"{name}.yaml").is_file()


def _check_user_files(user_dir: Path) -> None:
    """Name the mistakes that Hydra would pass over, or report without their file."""
    for packaged in filter(Path.is_dir, CONFIG_DIR.iterdir()):
        for path in (user_dir / packaged.name).glob("*.y*ml"):
            if path.suffix == ".yml":
                raise ConfigError(f"Hydra reads only files that end in .yaml. Rename {path}.")
            read_config_file(path)


def read_config_file(path: Path) -> dict[str, Any]:
    """Return the mapping in a YAML file, or raise an error that names the file."""
    try:
        content: Any = OmegaConf.to_container(OmegaConf.load(path))
    except (yaml.YAMLError, UnicodeError, OSError, OmegaConfBaseException) as error:
        raise ConfigError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise ConfigError(f"{path} must hold lines of `key: value`, not a list.")
    return content


def _read_group_file(path: Path) -> dict[str, Any]:
    content = read_config_file(path)
    if not content.keys() & {"_target_", "members"}:
        raise ConfigError(
            f"{path} must name the group's class as `_target_: module.Class`, or list other "
            "groups as `members: [...]`."
        )
    return content
