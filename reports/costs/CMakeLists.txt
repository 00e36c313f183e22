# A target of its own, since the rule that embeds a file belongs to the folder that defines the target.
add_library(svmcheck_costs_style STATIC)
svmcheck_embed(svmcheck_costs_style svmcheck::costs section.css)
