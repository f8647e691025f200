export type Language = 'js' | 'python' | 'go' | 'rust' | 'java';

const BY_NAME: [RegExp, Language][] = [
  [/(?<!\.d)\.[cm]?[jt]sx?$/, 'js'],
  [/\.py$/, 'python'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.java$/, 'java'],
];

export const languageOf = (path: string): Language | undefined => BY_NAME.find(([name]) => name.test(path))?.[1];

/** A line without the comment at its end. In Python, `//` divides. */
export const withoutEndComment = (line: string, language: Language | undefined): string =>
  line.replace(language === 'python' ? /\s+# .*/ : /\s+\/\/ .*/, '');

const kinds = (names: string) => new Set(names.split(/\s+/));

/** What each grammar calls the same thing. */
export const KINDS = {
  function: kinds(`function_declaration function_expression generator_function_declaration arrow_function
    method_definition function_definition lambda method_declaration func_literal function_item closure_expression
    lambda_expression`),
  class: kinds('class_declaration abstract_class_declaration class class_definition impl_item trait_item'),
  call: kinds('call_expression call method_invocation'),
  string: kinds(`string template_string interpreted_string_literal raw_string_literal string_literal char_literal
    character_literal rune_literal regex`),
  number: kinds(`number integer float int_literal float_literal integer_literal decimal_integer_literal
    decimal_floating_point_literal hex_integer_literal`),
  keyword: kinds('true false null none nil undefined boolean_literal null_literal'),
  name: kinds('identifier shorthand_property_identifier shorthand_property_identifier_pattern'),
  comment: kinds('comment line_comment block_comment'),
  block: kinds('statement_block block statement_list'),
  wrapper: kinds(`parenthesized_expression expression_statement await_expression await expression_list literal_element
    non_null_expression reference_expression`),
  operation: kinds('binary_expression comparison_operator boolean_operator binary_operator'),
  if: kinds('if_statement if_expression elif_clause ternary_expression conditional_expression'),
  case: kinds('switch_case case_clause expression_case match_arm switch_block_statement_group switch_rule'),
  pair: kinds('pair keyed_element'),
  list: kinds(`array list tuple set array_expression tuple_expression literal_value array_initializer object dictionary
    struct_expression`),
  loop: kinds('for_statement for_in_statement for_expression enhanced_for_statement while_statement while_expression'),
  return: kinds('return_statement return_expression'),
  throw: kinds('throw_statement raise_statement'),
  catch: kinds('catch_clause except_clause'),
  declaration: kinds(
    'variable_declarator short_var_declaration var_spec const_spec let_declaration const_item static_item',
  ),
  assignment: kinds('assignment assignment_expression assignment_statement'),
  import: kinds('import_statement import_from_statement import_declaration use_declaration package_clause'),
};

export type Category = keyof typeof KINDS;
