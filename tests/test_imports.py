from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other():
    """Imports inside functions count too. `static_order` raises an error that names the modules of a cycle."""
    graph = grimp.build_graph("cpcer_desktop", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("cpcer_desktop.scoring.result") < order.index("cpcer_desktop.gui.shell.main_window")
